export function NoWebGpu() {
  return (
    <details class="notice mild" id="no-webgpu">
      <summary>
        This browser offers no WebGPU, which training needs. Recordings and lessons work.
      </summary>
      <ul>
        {!isSecureContext && <li>Open this page over https or from localhost.</li>}
        <li>Use a current Chrome, Edge, Safari or Firefox, with hardware acceleration on.</li>
        <li>
          On Linux, turn on <code>chrome://flags/#enable-unsafe-webgpu</code> and{" "}
          <code>#enable-vulkan</code> in Chrome, and restart it.
        </li>
        <li>
          Or train on the command line, which also runs without a GPU:{" "}
          <code>stretchlab train --out runs/first</code>
        </li>
      </ul>
    </details>
  );
}
