{% if half %}
enable f16;
{% endif %}
{% if subgroups %}
enable subgroups;
{% endif %}

// The rows that a pass works on. Row r is node `first + r`, which is also its key-value slot.
// Decoding rewrites this on the GPU, so a grid may be larger than `rows`.
struct Batch { rows: u32, first: u32 }

// A token in a prefix tree stored depth first: node i sees node j when j <= i < nodes[j].end.
// `link` is the parent, or -1. While decoding it is a sequence whose path leads here.
struct Node { token: u32, position: u32, link: i32, end: u32 }

const MASKED = -1e30;

fn boundedExp(x: f32) -> f32 { return exp(clamp(x, -80.0, 80.0)); }
fn sum4(x: vec4f) -> f32 { return x.x + x.y + x.z + x.w; }
fn sigmoid(x: vec4f) -> vec4f { return 1.0 / (1.0 + exp(min(-x, vec4f(80.0)))); }
