// The keys' and values' parts of fusedGradient. A thread has one node and one key-value head, and
// sums over the node's subtree: every sequence that shares the token, in a fixed order.
{% include "lib/attention-backward" %}

{{ eachTileRow() }}
  let at = row * SLOT + group.y * HEAD;
  {{ loadHead("k", "cache", "at") }}
  {{ loadHead("v", "cache", "at + KEYS") }}
  {{ zeroHead("keySum") }}
  {{ zeroHead("valueSum") }}
  let end = nodes[row].end;
  var tileEnd = 0u;
  for (var node = firstRow; node <= lastRow; node++) { tileEnd = max(tileEnd, nodes[node].end); }

  for (var query = firstRow; query < tileEnd; query++) {
    let visible = f32(row <= query && query < end);
    for (var member = 0u; member < GROUP; member++) {
      let head = query * HEADS + group.y * GROUP + member;
      {{ loadHead("q", "queries", "head * HEAD") }}
      {{ loadHead("g", "outputGradient", "head * HEAD") }}
      let weight = boundedExp({{ dotHead("q", "k") }} * SCORE_SCALE - logSums[head]) * visible;
      let score = weight * ({{ dotHead("g", "v") }} - deltas[head]);
      {% for d in range(headQuads) %}
      keySum{{ d }} += q{{ d }} * score;
      valueSum{{ d }} += g{{ d }} * weight;
      {% endfor %}
    }
  }

  if (!writes) { return; }
  let position = nodes[row].position;
  let start = row * FUSED + QUERIES + group.y * HEAD;
  {{ storeUnrotated("keySum", "start") }}
  {% for d in range(headQuads) %}
  fusedGradient[start + KEYS + {{ d }}u] = valueSum{{ d }};
  {% endfor %}
}
