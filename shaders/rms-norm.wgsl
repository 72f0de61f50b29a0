// output [rows, width] = input / rms(input) * gain.
{% include "lib/batch" %}
{% include "lib/rowwise" %}

var<uniform> batch: Batch;
var<storage, read> input: array<vec4f>;
var<storage, read> gain: array<vec4f>;
var<storage, read_write> output: array<vec4f>;

const QUADS = {{ quads }}u;

{{ eachRow("batch.rows") }}
  var squares = vec4f();
  for (var i = lane; i < QUADS; i += LANES) {
    let x = input[row * QUADS + i];
    squares += x * x;
  }
  let scale = inverseSqrt(sumOfLanes(lane, sum4(squares)) / f32(4u * QUADS) + {{ epsilon }});
  for (var i = lane; i < QUADS; i += LANES) {
    output[row * QUADS + i] = input[row * QUADS + i] * scale * gain[i];
  }
}
