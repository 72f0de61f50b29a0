// What both halves of the backward pass through attention read and write.
{% include "lib/batch" %}
{% include "lib/heads" %}

var<uniform> batch: Batch;
var<storage, read> nodes: array<Node>;
var<storage, read> rotations: array<vec4f>;
var<storage, read> queries: array<vec4f>;
var<storage, read> cache: array<vec4f>;
var<storage, read> logSums: array<f32>;
var<storage, read> deltas: array<f32>;
var<storage, read> outputGradient: array<vec4f>;
var<storage, read_write> fusedGradient: array<vec4f>;
