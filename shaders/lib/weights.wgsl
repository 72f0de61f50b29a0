// Reads a matrix [outputs, inputs] in 4 x 4 blocks; see src/model/quantize.ts for the layout.
// `o` and `i` count blocks. Column k of a block holds the four outputs' weights for input 4i + k.
{% macro declareMatrix(name, matrix) %}
{% if matrix.bits == 32 %}
var<storage, read> {{ name }}: array<mat4x4f>;

fn {{ name }}Ranges(o: u32, i: u32) -> vec4u { return vec4u(); }
fn {{ name }}Block(o: u32, i: u32, ranges: vec4u) -> mat4x4f {
  return {{ name }}[(i % {{ matrix.inputQuads }}u) * {{ matrix.outputQuads }}u + o];
}
{% else %}
var<storage, read> {{ name }}: array<vec4u>;
var<storage, read> {{ name }}RangeTable: array<vec4u>;

fn {{ name }}Ranges(o: u32, i: u32) -> vec4u {
  return {{ name }}RangeTable[i / 8u * {{ matrix.outputQuads }}u + o];
}
fn {{ name }}Block(o: u32, i: u32, ranges: vec4u) -> mat4x4f {
  const BITS = {{ matrix.bits }}u;
  const BLOCKS_PER_WORD = 8u / BITS;
  let words = {{ name }}[i / BLOCKS_PER_WORD * {{ matrix.outputQuads }}u + o];
  let codes = words >> vec4u(i % BLOCKS_PER_WORD * 4u * BITS);
  let scale = bitcast<vec4f>(ranges << vec4u(16u));
  let least = bitcast<vec4f>(ranges & vec4u(0xffff0000u));
  let block = mat4x4f(
    {% for k in range(4) %}
    vec4f(vec4i((codes >> vec4u({{ k }}u * BITS)) & vec4u((1u << BITS) - 1u))) * scale + least,
    {% endfor %}
  );
  // Where tiles are staged in f16, every kernel rounds alike, so that sampling and training agree.
  return {% if half %}mat4x4f({% for k in range(4) %}quantizeToF16(block[{{ k }}]), {% endfor %}){% else %}block{% endif %};
}
{% endif %}
{% endmacro %}
