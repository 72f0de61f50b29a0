// output [rows, width] = the rows of input that `sources` names, or zero for -1.
{% include "lib/batch" %}
{% include "lib/elementwise" %}

var<uniform> batch: Batch;
var<storage, read> sources: array<i32>;
var<storage, read> input: array<vec4f>;
var<storage, read_write> output: array<vec4f>;

{{ eachItem(quads) }}
  var value = vec4f();
  if (sources[row] >= 0) { value = input[u32(sources[row]) * {{ quads }}u + item]; }
  output[index] = value;
}
