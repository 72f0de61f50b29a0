// inputGradient [rows, width] is set to, or grows by, the gradient through rms-norm.
{% include "lib/batch" %}
{% include "lib/rowwise" %}

var<uniform> batch: Batch;
var<storage, read> input: array<vec4f>;
var<storage, read> gain: array<vec4f>;
var<storage, read> outputGradient: array<vec4f>;
var<storage, read_write> inputGradient: array<vec4f>;

const QUADS = {{ quads }}u;

{{ eachRow("batch.rows") }}
  var squares = vec4f();
  var products = vec4f();
  for (var i = lane; i < QUADS; i += LANES) {
    let x = input[row * QUADS + i];
    squares += x * x;
    products += x * gain[i] * outputGradient[row * QUADS + i];
  }
  let variance = sumOfLanes(lane, sum4(squares)) / f32(4u * QUADS) + {{ epsilon }};
  let along = sumOfLanes(lane, sum4(products)) / f32(4u * QUADS) / variance;
  for (var i = lane; i < QUADS; i += LANES) {
    let at = row * QUADS + i;
    inputGradient[at] {{ "+=" if accumulate else "=" }} (gain[i] * outputGradient[at] - input[at] * along) * inverseSqrt(variance);
  }
}
