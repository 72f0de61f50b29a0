// output [rows, columns] = scale * (sum over terms of input x matrix) + bias + residual.
// The first term is the main product; a second is the LoRA's share of the same layer.
// A term is block-diagonal: each part maps a range of the input to a range of the columns.
// Everything counts quads (vec4f). A thread owns tile.rows x tile.quads of the output, and
// tile.splits threads share its reduction.
{% include "lib/batch" %}
{% include "lib/weights" %}

var<uniform> batch: Batch;
{% for term in terms %}
var<storage, read> {{ term.name }}Input: array<vec4f>;
{{ declareMatrix(term.name, term) }}
{% endfor %}
{% if bias %}
var<storage, read> bias: array<vec4f>;
{% endif %}
{% if residual %}
var<storage, read> residual: array<vec4f>;
{% endif %}
var<storage, read_write> output: array<vec4f>;

const COLUMNS = {{ columnQuads }}u;
const TILE_ROWS = {{ tile.rows * tile.down }}u;
const TILE_QUADS = {{ tile.quads * tile.across }}u;
const THREADS = {{ tile.across * tile.down * tile.splits }}u;
// A quantization group.
const CHUNK = 8u;

{% if tile.staged %}
alias StagedQuad = {{ "vec4h" if half else "vec4f" }};
var<workgroup> stagedInput: array<vec4f, TILE_ROWS * CHUNK>;
// [input, column], so that neighbouring threads read neighbouring banks.
var<workgroup> stagedWeights: array<StagedQuad, 4u * CHUNK * TILE_QUADS>;
{% endif %}
{% if tile.splits > 1 %}
// [split, row, column]
var<workgroup> shares: array<vec4f, {{ tile.splits }}u * TILE_ROWS * TILE_QUADS>;
{% endif %}

{% for term in terms %}
// The block that takes input quad i to output quad c, or zero outside the part's columns.
fn {{ term.name }}At(c: u32, i: u32, ranges: vec4u, part: vec4u) -> mat4x4f {
  {% if transposed %}
  let block = transpose({{ term.name }}Block(i, c, {{ term.name }}Ranges(i, c)));
  {% else %}
  let block = {{ term.name }}Block(c, i, ranges);
  {% endif %}
  return block{% if term.parts | length > 1 %} * f32(c >= part.z && c < part.w){% endif %};
}
{% endfor %}

fn store(row: u32, column: u32, total: vec4f) {
  if (row >= batch.rows || column >= COLUMNS) { return; }
  let at = row * {{ outputStride }}u + {{ outputStart }}u + column;
  output[at] {{ "+=" if accumulate else "=" }} total * {{ scale }}{% if bias %} + bias[column]{% endif %}{% if residual %} + residual[at]{% endif %};
}

@compute @workgroup_size({{ tile.across }}, {{ tile.down }}, {{ tile.splits }})
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_id) local: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let tileRow = group.y * TILE_ROWS;
  let tileQuad = group.x * TILE_QUADS;
  if (tileRow >= batch.rows) { return; }
  // Where a dimension has one thread, the compiler can see that all threads load the same address.
  let ownRow = {{ "local.y" if tile.down > 1 else "0u" }} * {{ tile.rows }}u;
  let ownQuad = {{ "local.x" if tile.across > 1 else "0u" }} * {{ tile.quads }}u;
  let split = {{ "local.z" if tile.splits > 1 else "0u" }};
  {% for c in range(tile.quads) %}
  let column{{ c }} = min(tileQuad + ownQuad + {{ c }}u, COLUMNS - 1u);
  {% for r in range(tile.rows) %}
  var sum{{ r }}_{{ c }} = vec4f();
  {% endfor %}
  {% endfor %}

  {% for term in terms %}
  {% set staged = tile.staged and loop.first %}
  for (var p = 0u; p < {{ term.parts | length }}u; p++) {
    // Input start and end, column start and end.
    let part = array({% for part in term.parts %}vec4u({{ part | join(", ") }}), {% endfor %})[p];
    if (part.z >= tileQuad + TILE_QUADS || part.w <= tileQuad) { continue; }
    for (var chunk = part.x + split * CHUNK; chunk < part.y; chunk += {{ tile.splits }}u * CHUNK) {
      let stop = min(chunk + CHUNK, part.y);
      {% if staged %}
      workgroupBarrier();
      for (var at = thread; at < TILE_ROWS * CHUNK; at += THREADS) {
        let row = min(tileRow + at / CHUNK, batch.rows - 1u);
        let i = min(chunk + at % CHUNK, stop - 1u);
        stagedInput[at] = {{ term.name }}Input[row * {{ term.stride }}u + {{ inputStart }}u + i];
      }
      for (var at = thread; at < TILE_QUADS * CHUNK; at += THREADS) {
        let c = min(tileQuad + at % TILE_QUADS, COLUMNS - 1u);
        let i = min(chunk + at / TILE_QUADS, stop - 1u);
        let ranges = {% if transposed %}vec4u(){% else %}{{ term.name }}Ranges(c, i){% endif %};
        let block = {{ term.name }}At(c, i, ranges, part);
        {% for k in range(4) %}
        stagedWeights[(at / TILE_QUADS * 4u + {{ k }}u) * TILE_QUADS + at % TILE_QUADS] = StagedQuad(block[{{ k }}]);
        {% endfor %}
      }
      workgroupBarrier();
      {% else %}
      {% for c in range(tile.quads) %}
      let ranges{{ c }} = {% if transposed %}vec4u(){% else %}{{ term.name }}Ranges(column{{ c }}, chunk){% endif %};
      {% endfor %}
      {% endif %}
      for (var i = chunk; i < stop; i++) {
        {% for c in range(tile.quads) %}
        {% if staged %}
        let w{{ c }} = mat4x4f(
          {% for k in range(4) %}
          vec4f(stagedWeights[((i - chunk) * 4u + {{ k }}u) * TILE_QUADS + ownQuad + {{ c }}u]),
          {% endfor %}
        );
        {% else %}
        let w{{ c }} = {{ term.name }}At(column{{ c }}, i, ranges{{ c }}, part);
        {% endif %}
        {% endfor %}
        {% for r in range(tile.rows) %}
        {% if staged %}
        let x{{ r }} = stagedInput[(ownRow + {{ r }}u) * CHUNK + i - chunk];
        {% else %}
        let x{{ r }} = {{ term.name }}Input[(tileRow + ownRow + {{ r }}u) * {{ term.stride }}u + {{ inputStart }}u + i];
        {% endif %}
        {% for c in range(tile.quads) %}
        {% for k in range(4) %}
        sum{{ r }}_{{ c }} = fma(w{{ c }}[{{ k }}], vec4f(x{{ r }}[{{ k }}]), sum{{ r }}_{{ c }});
        {% endfor %}
        {% endfor %}
        {% endfor %}
      }
    }
  }
  {% endfor %}

  {% for r in range(tile.rows) %}
  {% for c in range(tile.quads) %}
  {% if tile.splits > 1 %}
  shares[(split * TILE_ROWS + ownRow + {{ r }}u) * TILE_QUADS + ownQuad + {{ c }}u] = sum{{ r }}_{{ c }};
  {% else %}
  store(tileRow + ownRow + {{ r }}u, tileQuad + ownQuad + {{ c }}u, sum{{ r }}_{{ c }});
  {% endif %}
  {% endfor %}
  {% endfor %}
  {% if tile.splits > 1 %}
  workgroupBarrier();
  for (var at = thread; at < TILE_ROWS * TILE_QUADS; at += THREADS) {
    var total = vec4f();
    for (var other = 0u; other < {{ tile.splits }}u; other++) { total += shares[other * TILE_ROWS * TILE_QUADS + at]; }
    store(tileRow + at / TILE_QUADS, tileQuad + at % TILE_QUADS, total);
  }
  {% endif %}
}
