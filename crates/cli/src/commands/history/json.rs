//! A history as JSON. Commits are named by their ids.

use super::View;
use cyclescope_history::{Function, Gap, Step, region};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

pub fn of(view: &View) -> Value {
    let report = view.report;
    let id = |commit: usize| &report.commits[commit].id;
    let step = |step: &&Step| {
        let Step { function, region, row, .. } = step;
        let cores = step.cells(report.cores);
        let cores = cores.map(|(core, cell)| json!({ "cpu": core.id, "cycles": cell.cycles, "change": cell.change }));
        json!({
            "commit": id(step.to), "from": id(step.from), "function": function, "region": region, "given": row.given,
            "work": row.work.unwrap_or(1.0), "verdict": row.verdict(), "cores": Value::from_iter(cores),
            "link": view.link(step),
        })
    };
    let steps = |steps: Vec<&Step>| steps.par_iter().map(step).collect::<Vec<_>>();
    let gap = |gap: &Gap| json!({ "commit": id(gap.commit), "function": gap.function, "reasons": gap.reasons });
    let by_core = |values: Vec<Value>| Map::from_iter(report.cores.iter().map(|core| core.id.into()).zip(values));
    let function = |Function { name, is_removed, figures, trends, .. }: &Function| {
        let figures = figures.iter().map(|(commit, it)| {
            let cycles = by_core(it.cycles.iter().map(|&cycles| cycles.into()).collect());
            json!({ "commit": id(*commit), "region": region(name, &it.part), "given": it.given, "cycles": cycles })
        });
        let trends = trends.iter().map(|trend| {
            let points = trend.points.iter().map(|point| {
                let levels = point.levels.iter().map(|level| ((level * 1e5).round() / 1e5).into());
                json!({ "commit": id(point.commit), "level": by_core(levels.collect()) })
            });
            json!({
                "region": region(name, &trend.part), "given": trend.given,
                "from": id(trend.from), "to": trend.to.map(id), "points": Value::from_iter(points),
            })
        });
        json!({ "name": name, "removed": is_removed, "figures": Value::from_iter(figures), "trends": Value::from_iter(trends) })
    };
    json!({
        "model_version": cyclescope::MODEL_VERSION,
        "cores": Value::from_iter(report.cores.iter().map(|core| core.id)),
        "commits": report.commits,
        "since": id(view.since),
        "steps": steps(view.steps()),
        "not_compared": Value::from_iter(view.gaps().into_iter().map(gap)),
        "drift": steps(view.drift.steps.iter().collect()),
        "drift_not_compared": Value::from_iter(view.drift.gaps.iter().map(gap)),
        "functions": Value::from_iter(report.functions.iter().map(function)),
        "reworked": report.reworked,
    })
}
