// Lays out the next decoding batch: one row for each distinct history that has not ended. So
// duplicate completions cost nothing, and finished ones leave without a readback.
{% include "lib/batch" %}
{% include "lib/sequences" %}

var<uniform> settings: Settings;
var<storage, read_write> batch: Batch;
var<storage, read_write> sequences: array<Sequence>;
var<storage, read_write> nodes: array<Node>;
var<storage, read_write> paths: array<u32>;

const MAX_SEQUENCES = {{ maxSequences }}u;

var<workgroup> leads: array<u32, MAX_SEQUENCES>;

@compute @workgroup_size(MAX_SEQUENCES)
fn main(@builtin(local_invocation_index) index: u32) {
  let first = batch.first + batch.rows;
  let own = sequences[index];
  let live = index < settings.sequences && own.live != 0u;
  var leader = index;
  if (live) {
    for (leader -= index % settings.groupSize; leader < index; leader++) {
      let other = sequences[leader];
      if (other.live != 0u && other.row == own.row && other.token == own.token) { break; }
    }
  }
  leads[index] = u32(live && leader == index);
  workgroupBarrier();
  storageBarrier();

  if (index >= settings.sequences) { return; }
  var row = 0u;
  for (var earlier = 0u; earlier < leader; earlier++) { row += leads[earlier]; }
  if (live) {
    sequences[index].row = row;
    paths[own.position * MAX_SEQUENCES + index] = first + row;
    if (leader == index) { nodes[first + row] = Node(own.token, own.position, i32(index), 0u); }
  }
  if (index == settings.sequences - 1u) {
    for (var later = leader; later <= index; later++) { row += leads[later]; }
    batch = Batch(row, first);
  }
}
