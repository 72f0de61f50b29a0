// Adds the gradient of a LoRA matrix: the sum over rows of wide [rows, WIDE] x narrow [rows, NARROW].
// For A, wide is the layer's input; for B, the gradient of its output. A thread owns one quad of
// the wide side and `quads` of the rank, and `splits` threads share the rows. Sizes count quads.
{% include "lib/batch" %}

var<uniform> batch: Batch;
var<storage, read> wide: array<vec4f>;
var<storage, read> narrow: array<vec4f>;
var<storage, read_write> gradient: array<vec4f>;

const WIDE = {{ wideQuads }}u;
const NARROW = {{ narrowQuads }}u;
const ACROSS = {{ across }}u;
{% if ends %}
const RANK = NARROW / {{ (ends | length) - 1 }}u;
{% endif %}
// A thread's sums, as columns of 4 x 4 blocks.
const SUMS = {{ 4 * quads }}u;

{% if splits > 1 %}
// [split, sum, column]
var<workgroup> shares: array<vec4f, {{ splits }}u * SUMS * ACROSS>;
{% endif %}

fn add(column: u32, rank: u32, sum: u32, total: vec4f) {
  {% if ends %}
  let block = (rank + sum / 4u) % RANK * WIDE + column;
  {% else %}
  let block = column * NARROW + rank + sum / 4u;
  {% endif %}
  gradient[4u * block + sum % 4u] += total;
}

@compute @workgroup_size(ACROSS, {{ splits }})
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let column = group.x * ACROSS + local.x;
  let rank = group.y * {{ quads }}u;
  let split = {{ "local.y" if splits > 1 else "0u" }};
  {% if ends %}
  // In a fused layer each part of the rank serves its own range of outputs.
  let ends = array({{ ends | join("u, ") }}u);
  let start = ends[rank / RANK];
  let end = ends[rank / RANK + 1u];
  {% else %}
  let start = 0u;
  let end = WIDE;
  {% endif %}
  if (group.x * ACROSS >= end || (group.x + 1u) * ACROSS <= start) { return; }

  {% for sum in range(4 * quads) %}
  var sum{{ sum }} = vec4f();
  {% endfor %}
  for (var row = split; row < batch.rows; row += {{ splits }}u) {
    let w = wide[row * WIDE + min(column, WIDE - 1u)];
    {% for q in range(quads) %}
    let n{{ q }} = narrow[row * NARROW + rank + {{ q }}u];
    {% for k in range(4) %}
    sum{{ 4 * q + k }} += {% if ends %}w * n{{ q }}[{{ k }}]{% else %}w[{{ k }}] * n{{ q }}{% endif %};
    {% endfor %}
    {% endfor %}
  }

  {% if splits > 1 %}
  {% for sum in range(4 * quads) %}
  shares[(split * SUMS + {{ sum }}u) * ACROSS + local.x] = sum{{ sum }};
  {% endfor %}
  workgroupBarrier();
  {% endif %}
  if (column < start || column >= end) { return; }
  {% if splits > 1 %}
  for (var sum = split; sum < SUMS; sum += {{ splits }}u) {
    var total = vec4f();
    for (var other = 0u; other < {{ splits }}u; other++) { total += shares[(other * SUMS + sum) * ACROSS + local.x]; }
    add(column, rank, sum, total);
  }
  {% else %}
  {% for sum in range(4 * quads) %}
  add(column, rank, {{ sum }}u, sum{{ sum }});
  {% endfor %}
  {% endif %}
}
