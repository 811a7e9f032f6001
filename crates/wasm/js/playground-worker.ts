/** The worker that analyses for the playground. */

import init, { answer, firstQuestion } from "#built/playground.js";
import { serve } from "./serve.ts";

const methods = {
  answer,
  /** Builds the decoder's tables, and compiles the code on the way. */
  warmUp: () => answer("analyze", firstQuestion("top: add rax, [rbx]\njnz top", "")),
};

export type Playground = typeof methods;

serve(init, methods);
