// The softmax of a row of `logits`, shared by sampling and training so that the two agree.
const VOCABULARY = {{ vocabulary }}u;
const QUADS = (VOCABULARY + 3u) / 4u;

fn logitsAt(row: u32, quad: u32) -> vec4f {
  return select(vec4f(MASKED), logits[row * QUADS + quad], 4u * quad + vec4u(0, 1, 2, 3) < vec4u(VOCABULARY));
}

fn peakOf(row: u32, lane: u32) -> f32 {
  var peaks = vec4f(MASKED);
  for (var quad = lane; quad < QUADS; quad += LANES) { peaks = max(peaks, logitsAt(row, quad)); }
  return maxOfLanes(lane, max(max(peaks.x, peaks.y), max(peaks.z, peaks.w)));
}

// Probabilities up to a factor. A logit below the floor has none, nor any but the peak at
// temperature zero.
fn massAt(row: u32, quad: u32, peak: f32) -> vec4f {
  let below = logitsAt(row, quad) - peak;
  if (settings.temperature == 0.0) { return vec4f(below == vec4f()); }
  let exponent = below / settings.temperature;
  return select(exp(max(exponent, vec4f(-80.0))), vec4f(), (exponent < vec4f(-80.0)) | (below < vec4f(settings.floor)));
}

fn laneMass(row: u32, lane: u32, peak: f32) -> f32 {
  var masses = vec4f();
  for (var quad = lane; quad < QUADS; quad += LANES) { masses += massAt(row, quad, peak); }
  return sum4(masses);
}

fn logProbability(row: u32, token: u32, peak: f32, mass: f32) -> f32 {
  let below = logits[row * QUADS + token / 4u][token % 4u] - peak;
  return below / max(settings.temperature, 1e-6) - log(mass);
}
