// Downloads 271 MB, so it runs apart from the rest: npm run test:hub
import { checkAgainstTransformers } from "./support/transformers.ts";

checkAgainstTransformers("smollm2", "HuggingFaceTB/SmolLM2-135M-Instruct", { q8: 0.1, q4: 1 });
