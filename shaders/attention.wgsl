// Causal attention with a running softmax, so that no score is stored. A thread has one row and
// `together` query heads that share their keys. Rows are a tile of a prefix tree or, when
// `decoding`, the tips of paths; then `lanes` threads may share a row's keys.
{% include "lib/batch" %}
{% include "lib/heads" %}
{% if decoding %}
{% include "lib/rowwise" %}
{% endif %}

var<uniform> batch: Batch;
var<storage, read> nodes: array<Node>;
var<storage, read> queries: array<vec4f>;
var<storage, read> cache: array<vec4f>;
var<storage, read_write> output: array<vec4f>;
{% if decoding %}
// [position, sequence]: the slot of each token so far.
var<storage, read> paths: array<u32>;
{% else %}
// [rows, heads]: the log of the softmax's denominator, for the backward pass.
var<storage, read_write> logSums: array<f32>;
{% endif %}
{% set merging = decoding and lanes > 1 %}
{% if merging %}
var<workgroup> shares: array<vec4f, LANES * HEAD>;
{% endif %}

{{ eachRow("batch.rows") if decoding else eachTileRow() }}
  let head = group.y * {{ together }}u;
  let start = row * QUERIES + head * HEAD;
  {% for h in range(together) %}
  {{ loadHead("q" ~ h ~ "_", "queries", "start + " ~ h * headQuads ~ "u") }}
  {{ zeroHead("out" ~ h ~ "_") }}
  var peak{{ h }} = MASKED;
  var total{{ h }} = 0.0;
  {% endfor %}

  {% if decoding %}
  let tip = nodes[batch.first + row];
  for (var position = lane; position <= tip.position; position += LANES) {
    let key = paths[position * {{ maxSequences }}u + u32(tip.link)];
    let visible = true;
  {% else %}
  {{ eachTileKey() }}
  {% endif %}
    let at = key * SLOT + head / GROUP * HEAD;
    {{ loadHead("k", "cache", "at") }}
    {% for h in range(together) %}
    let score{{ h }} = select(MASKED, {{ dotHead("q" ~ h ~ "_", "k") }} * SCORE_SCALE, visible);
    // The larger of the old peak and the score weighs 1.
    let lesser{{ h }} = boundedExp(-abs(score{{ h }} - peak{{ h }}));
    let kept{{ h }} = select(1.0, lesser{{ h }}, score{{ h }} > peak{{ h }});
    let weight{{ h }} = select(lesser{{ h }}, 1.0, score{{ h }} > peak{{ h }}) * f32(visible);
    peak{{ h }} = max(peak{{ h }}, score{{ h }});
    total{{ h }} = total{{ h }} * kept{{ h }} + weight{{ h }};
    {% endfor %}
    {% for d in range(headQuads) %}
    let v{{ d }} = cache[at + KEYS + {{ d }}u];
    {% for h in range(together) %}
    out{{ h }}_{{ d }} = out{{ h }}_{{ d }} * kept{{ h }} + v{{ d }} * weight{{ h }};
    {% endfor %}
    {% endfor %}
  }

  {% for h in range(together) %}
  {% if merging %}
  let share{{ h }} = boundedExp(peak{{ h }} - maxOfLanes(lane, peak{{ h }}));
  let scale{{ h }} = share{{ h }} / sumOfLanes(lane, total{{ h }} * share{{ h }});
  {% for d in range(headQuads) %}
  shares[lane * HEAD + {{ d }}u] = out{{ h }}_{{ d }} * scale{{ h }};
  {% endfor %}
  workgroupBarrier();
  for (var d = lane; d < HEAD; d += LANES) {
    var sum = vec4f();
    for (var other = 0u; other < LANES; other++) { sum += shares[other * HEAD + d]; }
    output[start + {{ h * headQuads }}u + d] = sum;
  }
  {% else %}
  if ({{ "true" if decoding else "writes" }}) {
    {% for d in range(headQuads) %}
    output[start + {{ h * headQuads + d }}u] = out{{ h }}_{{ d }} / total{{ h }};
    {% endfor %}
    {% if not decoding %}
    logSums[row * HEADS + head + {{ h }}u] = peak{{ h }} + log(total{{ h }});
    {% endif %}
  }
  {% endif %}
  {% endfor %}
}
