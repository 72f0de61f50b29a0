// Opens a kernel with a thread for each of `width` items of each row. The grid is folded in two
// dimensions, because one holds only 65,535 workgroups.
{% macro eachItem(width) %}
@compute @workgroup_size({{ threads }})
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
  let index = id.y * grid.x * {{ threads }}u + id.x;
  let row = index / {{ width }}u;
  let item = index % {{ width }}u;
  if (row >= batch.rows) { return; }
{% endmacro %}
