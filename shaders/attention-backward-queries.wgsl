// The queries' part of fusedGradient. A thread has one row and `together` heads.
{% include "lib/attention-backward" %}

{{ eachTileRow() }}
  let head = group.y * {{ together }}u;
  let start = row * QUERIES + head * HEAD;
  {% for h in range(together) %}
  {{ loadHead("q" ~ h ~ "_", "queries", "start + " ~ h * headQuads ~ "u") }}
  {{ loadHead("g" ~ h ~ "_", "outputGradient", "start + " ~ h * headQuads ~ "u") }}
  {{ zeroHead("sum" ~ h ~ "_") }}
  let logSum{{ h }} = logSums[row * HEADS + head + {{ h }}u];
  let delta{{ h }} = deltas[row * HEADS + head + {{ h }}u];
  {% endfor %}

  {{ eachTileKey() }}
    let at = key * SLOT + head / GROUP * HEAD;
    {{ loadHead("k", "cache", "at") }}
    {{ loadHead("v", "cache", "at + KEYS") }}
    {% for h in range(together) %}
    let weight{{ h }} = boundedExp({{ dotHead("q" ~ h ~ "_", "k") }} * SCORE_SCALE - logSum{{ h }}) * f32(visible);
    let score{{ h }} = weight{{ h }} * ({{ dotHead("g" ~ h ~ "_", "v") }} - delta{{ h }});
    {% for d in range(headQuads) %}
    sum{{ h }}_{{ d }} += k{{ d }} * score{{ h }};
    {% endfor %}
    {% endfor %}
  }

  if (!writes) { return; }
  let position = nodes[row].position;
  {% for h in range(together) %}
  {{ storeUnrotated("sum" ~ h ~ "_", "row * FUSED + (head + " ~ h ~ "u) * HEAD") }}
  {% endfor %}
}
