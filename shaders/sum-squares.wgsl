// For each of {{ parts }} interleaved parts of `values`: the sum of squares, and how many threads met a
// value that is not finite. Compilers may assume there is no NaN, so that is read from the bits.
{% include "lib/batch" %}
{% include "lib/rowwise" %}

var<storage, read> values: array<vec4u>;
var<storage, read_write> sums: array<vec2f>;

{{ eachRow(parts ~ "u") }}
  const EXPONENT = vec4u(0x7f800000u);
  var squares = vec4f();
  var broken = false;
  for (var at = row * LANES + lane; at < {{ quads }}u; at += {{ parts }}u * LANES) {
    let bits = values[at];
    broken |= any((bits & EXPONENT) == EXPONENT);
    squares += bitcast<vec4f>(bits) * bitcast<vec4f>(bits);
  }
  let sum = vec2f(sumOfLanes(lane, sum4(squares)), sumOfLanes(lane, f32(broken)));
  if (lane == 0u) { sums[row] = sum; }
}
