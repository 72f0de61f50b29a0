// deltas [rows, heads] = output . outputGradient, the softmax's share of each score's gradient.
{% include "lib/batch" %}
{% include "lib/heads" %}
{% include "lib/elementwise" %}

var<uniform> batch: Batch;
var<storage, read> output: array<vec4f>;
var<storage, read> outputGradient: array<vec4f>;
var<storage, read_write> deltas: array<f32>;

{{ eachItem(heads) }}
  var sum = vec4f();
  for (var at = index * HEAD; at < (index + 1u) * HEAD; at++) { sum += output[at] * outputGradient[at]; }
  deltas[index] = sum4(sum);
}
