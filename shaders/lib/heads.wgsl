// The shapes of attention, in quads. A row of the fused projection is queries, keys, values; a
// slot of the cache is keys, values. `rotations` is [position, cosines then sines].
const HEAD = {{ headQuads }}u;
const HALF = HEAD / 2u;
const HEADS = {{ heads }}u;
const KV_HEADS = {{ kvHeads }}u;
const GROUP = HEADS / KV_HEADS;
const QUERIES = HEADS * HEAD;
const KEYS = KV_HEADS * HEAD;
const SLOT = 2u * KEYS;
const FUSED = QUERIES + SLOT;
const SCORE_SCALE = inverseSqrt(f32(4u * HEAD));

// The dot product of the quads named left0, left1, … and right0, right1, …
{% macro dotHead(left, right) %}sum4({% for d in range(headQuads) %}{{ " + " if d }}{{ left }}{{ d }} * {{ right }}{{ d }}{% endfor %}){% endmacro %}

{% macro loadHead(name, buffer, start) %}
{% for d in range(headQuads) %}
let {{ name }}{{ d }} = {{ buffer }}[{{ start }} + {{ d }}u];
{% endfor %}
{% endmacro %}

{% macro zeroHead(name) %}
{% for d in range(headQuads) %}
var {{ name }}{{ d }} = vec4f();
{% endfor %}
{% endmacro %}

// Stores the gradient of a rotated head as the gradient of the head before its rotation.
{% macro storeUnrotated(name, start) %}
{% for d in range(headQuads // 2) %}
{
  let cosine = rotations[position * HEAD + {{ d }}u] * SCORE_SCALE;
  let sine = rotations[position * HEAD + HALF + {{ d }}u] * SCORE_SCALE;
  fusedGradient[{{ start }} + {{ d }}u] = {{ name }}{{ d }} * cosine + {{ name }}{{ d + headQuads // 2 }} * sine;
  fusedGradient[{{ start }} + HALF + {{ d }}u] = {{ name }}{{ d + headQuads // 2 }} * cosine - {{ name }}{{ d }} * sine;
}
{% endfor %}
{% endmacro %}

// Opens a kernel in which each thread of a workgroup has one row of a tile of consecutive nodes.
{% macro eachTileRow() %}
@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let firstRow = group.x * {{ threads }}u;
  if (firstRow >= batch.rows) { return; }
  let lastRow = min(firstRow + {{ threads }}u, batch.rows) - 1u;
  let row = min(firstRow + thread, lastRow);
  let writes = firstRow + thread <= lastRow;
{% endmacro %}

// Opens a loop over the keys that any row of the tile sees: the tile itself, then the ancestors
// of its first node. All threads read the same key at once.
{% macro eachTileKey() %}
  for (var next = i32(batch.first + lastRow); next >= 0;) {
    let key = u32(next);
    let visible = key <= batch.first + row && batch.first + row < nodes[key].end;
    next = select(nodes[key].link, next - 1, key > batch.first + firstRow);
{% endmacro %}
