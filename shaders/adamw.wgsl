// One AdamW step, as PyTorch takes it, on gradients times `clip`. It leaves the gradients zero.
{% include "lib/elementwise" %}

// `rows` counts quads. The corrections are 1 - beta^step.
struct Step {
  rows: u32, learningRate: f32, beta1: f32, beta2: f32, epsilon: f32,
  weightDecay: f32, clip: f32, correction1: f32, correction2: f32,
}

var<uniform> batch: Step;
var<storage, read_write> weights: array<vec4f>;
var<storage, read_write> gradients: array<vec4f>;
var<storage, read_write> means: array<vec4f>;
var<storage, read_write> squares: array<vec4f>;

{{ eachItem(1) }}
  let gradient = gradients[index] * batch.clip;
  let mean = batch.beta1 * means[index] + (1.0 - batch.beta1) * gradient;
  let square = batch.beta2 * squares[index] + (1.0 - batch.beta2) * gradient * gradient;
  let direction = mean / batch.correction1 / (sqrt(square / batch.correction2) + batch.epsilon);
  weights[index] -= batch.learningRate * (direction + batch.weightDecay * weights[index]);
  means[index] = mean;
  squares[index] = square;
  gradients[index] = vec4f();
}
