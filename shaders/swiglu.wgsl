// output [rows, width] = silu(gate) * up, from gateUp [rows, 2 x width].
{% include "lib/batch" %}
{% include "lib/elementwise" %}

var<uniform> batch: Batch;
var<storage, read> gateUp: array<vec4f>;
var<storage, read_write> output: array<vec4f>;

{{ eachItem(quads) }}
  let at = row * {{ 2 * quads }}u + item;
  let gate = gateUp[at];
  output[index] = gate * sigmoid(gate) * gateUp[at + {{ quads }}u];
}
