// Adds the gradient of a LoRA matrix: the sum over rows of wide [rows, WIDE] x narrow [rows, NARROW].
// For A, wide is the layer's input; for B, the gradient of its output. A thread owns one quad of
// the wide side and `quads` of the rank, and `splits` threads share the rows. Sizes count quads.
{% include "lib/batch" %}

var<uniform> batch: Batch;
var<storage, read> wide: array<vec4f>;
var<storage, read> narrow: array<vec4f>;
var<storage, read_write> gradient: array<mat4x4f>;

const WIDE = {{ wideQuads }}u;
const NARROW = {{ narrowQuads }}u;
const ACROSS = {{ across }}u;

{% if splits > 1 %}
var<workgroup> shares: array<mat4x4f, {{ across * splits }}>;
{% endif %}

@compute @workgroup_size(ACROSS, {{ splits }})
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let column = group.x * ACROSS + local.x;
  let rank = group.y * {{ quads }}u;
  let split = {{ "local.y" if splits > 1 else "0u" }};
  {% if ends %}
  // In a fused layer each part of the rank serves its own range of outputs.
  const RANK = NARROW / {{ (ends | length) - 1 }}u;
  let ends = array({{ ends | join("u, ") }}u);
  let start = ends[rank / RANK];
  let end = ends[rank / RANK + 1u];
  {% else %}
  let start = 0u;
  let end = WIDE;
  {% endif %}
  if (group.x * ACROSS >= end || (group.x + 1u) * ACROSS <= start) { return; }

  {% for q in range(quads) %}
  var sum{{ q }} = mat4x4f();
  {% endfor %}
  for (var row = split; row < batch.rows; row += {{ splits }}u) {
    let w = wide[row * WIDE + min(column, WIDE - 1u)];
    {% for q in range(quads) %}
    let n{{ q }} = narrow[row * NARROW + rank + {{ q }}u];
    sum{{ q }} += mat4x4f(w * n{{ q }}.x, w * n{{ q }}.y, w * n{{ q }}.z, w * n{{ q }}.w);
    {% endfor %}
  }

  {% for q in range(quads) %}
  {% if splits > 1 %}
  workgroupBarrier();
  shares[split * ACROSS + local.x] = sum{{ q }};
  workgroupBarrier();
  if (split == 0u) {
    for (var other = 1u; other < {{ splits }}u; other++) { sum{{ q }} += shares[other * ACROSS + local.x]; }
  }
  {% endif %}
  if (split == 0u && column >= start && column < end) {
    {% if ends %}
    gradient[(rank + {{ q }}u) % RANK * WIDE + column] += sum{{ q }};
    {% else %}
    gradient[column * NARROW + rank + {{ q }}u] += transpose(sum{{ q }});
    {% endif %}
  }
  {% endfor %}
}
