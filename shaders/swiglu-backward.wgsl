// gateUpGradient [rows, 2 x width] from outputGradient [rows, width].
{% include "lib/batch" %}
{% include "lib/elementwise" %}

var<uniform> batch: Batch;
var<storage, read> gateUp: array<vec4f>;
var<storage, read> outputGradient: array<vec4f>;
var<storage, read_write> gateUpGradient: array<vec4f>;

{{ eachItem(quads) }}
  let at = row * {{ 2 * quads }}u + item;
  let gate = gateUp[at];
  let open = sigmoid(gate);
  let through = outputGradient[index] * open;
  gateUpGradient[at] = through * gateUp[at + {{ quads }}u] * (1.0 + gate * (1.0 - open));
  gateUpGradient[at + {{ quads }}u] = through * gate;
}
