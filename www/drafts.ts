/** Keeps drafts in this browser's IndexedDB, which unlike `localStorage` has room for a large log. */

/** What is stored. Later releases must go on reading every field. */
export interface Draft {
  id: number;
  title: string;
  /** When it was last saved, in milliseconds since 1970. */
  saved: number;
  /** A permalink's fragment with everything but the texts, and so with a version. */
  settings: string;
  texts: string[];
}

/** The key in `localStorage` of a draft that was being saved when its page closed. */
const CARRIED = "cyclescope-unwritten-draft";

let unwritten: Draft | undefined;

function finished<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function connect(): Promise<IDBDatabase> {
  const request = indexedDB.open("cyclescope", 1);
  // Two stores, so that listing the drafts does not load their texts.
  request.onupgradeneeded = () => {
    for (const name of ["drafts", "texts"]) request.result.createObjectStore(name);
  };
  const opened = await finished(request);
  const carried = localStorage.getItem(CARRIED);
  if (carried) {
    await write(opened, JSON.parse(carried));
    localStorage.removeItem(CARRIED);
  }
  return opened;
}

let connection: Promise<IDBDatabase> | undefined;

function database(): Promise<IDBDatabase> {
  connection ??= connect();
  return connection;
}

function stores(database: IDBDatabase, mode: IDBTransactionMode) {
  const transaction = database.transaction(["drafts", "texts"], mode);
  return { transaction, drafts: transaction.objectStore("drafts"), texts: transaction.objectStore("texts") };
}

/** The start of the text in the editor, or else of any other, stands for a draft in the list. */
function titleOf(contents: string[], active: number): string {
  const starts = [contents[active] ?? "", ...contents].map((text) => text.trimStart().slice(0, 400));
  return (starts.find(Boolean) ?? "").replace(/\s+/g, " ").slice(0, 100).trimEnd();
}

async function write(database: IDBDatabase, { texts: contents, ...draft }: Draft): Promise<void> {
  const { transaction, drafts, texts } = stores(database, "readwrite");
  drafts.put(draft, draft.id);
  texts.put(contents, draft.id);
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}

export async function saveDraft(id: number, settings: string, texts: string[], active: number): Promise<void> {
  const draft = { id, title: titleOf(texts, active), saved: Date.now(), settings, texts };
  unwritten = draft;
  // In a task of its own, which browsers run after they have painted the keystroke.
  await new Promise((resolve) => setTimeout(resolve));
  await write(await database(), draft);
  if (unwritten === draft) unwritten = undefined;
}

// A page that closes abandons its transactions. `localStorage` is written at once, so it carries the last edit over to
// the next visit. If the text is too long for that, the browser asks the user whether to leave.
addEventListener("pagehide", () => {
  if (unwritten && fitsLocalStorage(unwritten)) localStorage.setItem(CARRIED, JSON.stringify(unwritten));
});
addEventListener("beforeunload", (event) => {
  if (unwritten && !fitsLocalStorage(unwritten)) event.preventDefault();
});

function fitsLocalStorage({ texts }: Draft): boolean {
  return texts.reduce((length, text) => length + text.length, 0) < 2_000_000;
}

export async function loadDraft(id: number): Promise<Draft | undefined> {
  const { drafts, texts } = stores(await database(), "readonly");
  const [draft, contents] = await Promise.all([finished(drafts.get(id)), finished(texts.get(id))]);
  return draft && { ...draft, texts: contents };
}

export async function deleteDraft(id: number): Promise<void> {
  const { drafts, texts } = stores(await database(), "readwrite");
  await Promise.all([finished(drafts.delete(id)), finished(texts.delete(id))]);
}

/** The drafts that are not blank, newest first, without their texts. */
export async function listDrafts(): Promise<Draft[]> {
  const all: Draft[] = await finished(stores(await database(), "readonly").drafts.getAll());
  all.sort((one, other) => other.saved - one.saved);
  return all.filter(({ title }) => title).map((draft) => ({ ...draft, texts: [] }));
}

// Opening the database takes a while, and the page needs it as soon as its module has loaded. Callers hear of a failure.
database().catch(() => {});
