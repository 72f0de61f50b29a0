// What decoding keeps on the GPU between tokens.
struct Settings { temperature: f32, floor: f32, sequences: u32, maxTokens: u32, groupSize: u32 }

// `token` goes into the model next, at `position`. `row` is the row that computed the logits it
// was drawn from; sequences with equal histories share one.
struct Sequence { row: u32, token: u32, position: u32, drawn: u32, live: u32, seed: u32 }
