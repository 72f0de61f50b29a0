// For a chunk of logits [rows, vocabulary]: each target's log-probability and, when `training`,
// the gradient of -sum(weight x log-probability), written over the logits. A row has several
// targets where sequences part ways.
{% include "lib/batch" %}
{% include "lib/rowwise" %}
{% include "lib/softmax" %}

struct Settings { temperature: f32, floor: f32 }
struct Target { token: u32, weight: f32 }

var<uniform> batch: Batch;
var<uniform> settings: Settings;
// Row r has targets [starts[first + r], starts[first + r + 1]).
var<storage, read> starts: array<u32>;
var<storage, read> targets: array<Target>;
var<storage, read_write> logits: array<vec4f>;
var<storage, read_write> logProbabilities: array<f32>;

{{ eachRow("batch.rows") }}
  let peak = peakOf(row, lane);
  let mass = sumOfLanes(lane, laneMass(row, lane, peak));
  let start = starts[batch.first + row];
  let end = starts[batch.first + row + 1u];
  // A quad is only ever touched by its own lane, so overwriting it needs no barrier.
  var weight = 0.0;
  for (var at = start; at < end; at++) {
    let token = targets[at].token;
    weight += targets[at].weight;
    if (token / 4u % LANES == lane) { logProbabilities[at] = logProbability(row, token, peak, mass); }
  }
  {% if training %}
  for (var quad = lane; quad < QUADS; quad += LANES) {
    logits[row * QUADS + quad] = massAt(row, quad, peak) * (weight / mass / settings.temperature);
  }
  for (var at = start; at < end; at++) {
    let token = targets[at].token;
    if (token / 4u % LANES == lane) {
      logits[row * QUADS + token / 4u][token % 4u] -= targets[at].weight / settings.temperature;
    }
  }
  {% endif %}
}
