// Draws each live sequence's next token from its row of logits, by inverting the distribution.
{% include "lib/batch" %}
{% include "lib/rowwise" %}
{% include "lib/softmax" %}
{% include "lib/sequences" %}

// `slot` holds the keys and values of the token before.
struct Draw { token: u32, logProbability: f32, slot: u32 }

var<uniform> batch: Batch;
var<uniform> settings: Settings;
var<storage, read> logits: array<vec4f>;
var<storage, read_write> sequences: array<Sequence>;
// [step, sequence], for the last {{ window }} steps.
var<storage, read_write> draws: array<Draw>;

{% if lanes > 1 %}
var<workgroup> current: Sequence;
var<workgroup> masses: array<f32, LANES>;
{% endif %}

// The PCG hash.
fn scramble(value: u32) -> u32 {
  let state = value * 747796405u + 2891336453u;
  let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
  return (word >> 22u) ^ word;
}

{{ eachRow("settings.sequences") }}
  {% if lanes > 1 %}
  if (lane == 0u) { current = sequences[row]; }
  let sequence = workgroupUniformLoad(&current);
  {% else %}
  let sequence = sequences[row];
  {% endif %}
  if (sequence.live == 0u) { return; }
  let peak = peakOf(sequence.row, lane);
  let own = laneMass(sequence.row, lane, peak);
  {% if lanes > 1 %}
  masses[lane] = own;
  {% endif %}
  let mass = sumOfLanes(lane, own);
  var rest = f32(scramble(sequence.seed ^ scramble(sequence.drawn)) >> 8u) / 16777216.0 * mass;

  // If rounding leaves some of `rest` over, the last candidate with any mass is the one drawn.
  {% if lanes > 1 %}
  var owner = 0u;
  var left = rest;
  for (var other = 0u; other < LANES && left >= 0.0; other++) {
    if (masses[other] > 0.0) { owner = other; rest = left; }
    left -= masses[other];
  }
  if (lane != owner) { return; }
  {% endif %}
  var token = 0u;
  for (var quad = lane; quad < QUADS && rest >= 0.0; quad += LANES) {
    let candidates = massAt(sequence.row, quad, peak);
    {% for k in range(4) %}
    if (rest >= 0.0 && candidates[{{ k }}] > 0.0) { token = 4u * quad + {{ k }}u; }
    rest -= candidates[{{ k }}];
    {% endfor %}
  }

  draws[sequence.drawn % {{ window }}u * settings.sequences + row] = Draw(token, logProbability(sequence.row, token, peak, mass), batch.first + sequence.row);
  let live = sequence.drawn + 1u < settings.maxTokens{% for end in endTokens %} && token != {{ end }}u{% endfor %};
  sequences[row] = Sequence(sequence.row, token, sequence.position + 1u, sequence.drawn + 1u, u32(live), sequence.seed);
}
