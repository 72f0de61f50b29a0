// For kernels that reduce along a row. A workgroup of LANES threads shares one row; with one lane,
// each thread has a row to itself and there are no barriers, which suits software adapters.
const LANES = {{ lanes }}u;

{% macro eachRow(count) %}
@compute @workgroup_size({{ threads }})
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  {% if lanes == 1 %}
  let row = group.x * {{ threads }}u + thread;
  let lane = 0u;
  {% else %}
  let row = group.x;
  let lane = thread;
  {% endif %}
  if (row >= {{ count }}) { return; }
{% endmacro %}

var<workgroup> partials: array<f32, LANES>;

{% for name, combine, across, neutral in [["sumOfLanes", "a + b", "subgroupAdd", "0.0"], ["maxOfLanes", "max(a, b)", "subgroupMax", "MASKED"]] %}
fn {{ name }}(lane: u32, value: f32) -> f32 {
  {% if lanes == 1 %}
  return value;
  {% else %}
  workgroupBarrier();
  partials[lane] = value;
  {% if subgroups %}
  // Every subgroup reduces all the lanes, so nothing depends on how threads fall into subgroups.
  workgroupBarrier();
  let members = subgroupAdd(1u);
  var a = {{ neutral }};
  for (var at = subgroupExclusiveAdd(1u); at < LANES; at += members) {
    let b = partials[at];
    a = {{ combine }};
  }
  return {{ across }}(a);
  {% else %}
  for (var half = LANES / 2u; half > 0u; half /= 2u) {
    workgroupBarrier();
    if (lane < half) {
      let a = partials[lane];
      let b = partials[lane + half];
      partials[lane] = {{ combine }};
    }
  }
  workgroupBarrier();
  return partials[0];
  {% endif %}
  {% endif %}
}
{% endfor %}
