// Drawing stills with WebGL.

import { STANDOFF, add, basis, parallel, perspective } from "report/maths.js";
import { corners } from "report/meshes.js";
import { FRAGMENT, PAINT, VERTEX } from "report/shaders.js";

const SKY = [0.1, 0.13, 0.18];
const GROUND = [0.27, 0.32, 0.4];
const UNMARKED = [0.5, 0.54, 0.6];
const SUN = { yaw: -0.5, pitch: 1.0 };
const SHADOW_SIZE = 1024;

export class Renderer {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = gl.createProgram();
    for (const [kind, source] of /** @type {const} */ ([[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, FRAGMENT]])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    gl.useProgram(this.program);
    /** @type {Map<string, WebGLUniformLocation | null>} */
    this.uniforms = new Map();
    /** @type {Map<Form, { buffer: WebGLBuffer, count: number }>} */
    this.meshes = new Map();
    this.lines = gl.createBuffer();
    // A texture cannot be bound while it is drawn to, so a blank one stands in meanwhile.
    const [blank, shadows] = [1, SHADOW_SIZE].map((size) => {
      const texture = gl.createTexture();
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, size, size);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
      return texture;
    });
    this.blank = blank;
    this.shadows = shadows;
    this.shadowTarget = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowTarget);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, this.shadows, 0);
    gl.drawBuffers([gl.NONE]);
    gl.enableVertexAttribArray(0);
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** Frees the meshes of the films that were shown. */
  forget() {
    for (const { buffer } of this.meshes.values()) this.gl.deleteBuffer(buffer);
    this.meshes.clear();
  }

  /**
   * @param {Pane[]} panes
   * @param {number} tile The side of the ground's squares, in m
   * @param {number} [marked] A body, beside which the others are grey
   */
  draw(panes, tile, marked) {
    const { gl } = this;
    gl.uniform3fv(this.uniform("sun"), basis({ ...SUN })[2]);
    gl.uniform3fv(this.uniform("sky"), SKY);
    gl.uniform1f(this.uniform("tile"), tile);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    this.clear([0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight], [0.086, 0.11, 0.145]);
    for (const pane of panes) {
      const { layers, view, box } = pane;
      const sunCamera = parallel({ ...view, ...SUN, radius: 2 * view.radius }, 4);
      gl.uniformMatrix4fv(this.uniform("sunCamera"), false, sunCamera);
      gl.uniform3fv(this.uniform("eye"), add([0, 0, 0], basis(view)[2], STANDOFF * view.radius));
      gl.uniform1f(this.uniform("radius"), view.radius);
      const parts = layers.flatMap(({ still, color }, layer) => still.parts
        .filter(({ role }) => !layer || role !== "fixed")
        .map((part) => ({ ...part, color: marked === undefined || part.body === marked ? color : UNMARKED })));
      gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowTarget);
      gl.bindTexture(gl.TEXTURE_2D, this.blank);
      this.clear([0, 0, SHADOW_SIZE, SHADOW_SIZE], SKY);
      gl.uniformMatrix4fv(this.uniform("camera"), false, sunCamera);
      for (const part of parts) if (part.role !== "fixed" && !part.sensor) this.part(part, view, [...SKY, 1], PAINT.flat);

      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      gl.bindTexture(gl.TEXTURE_2D, this.shadows);
      this.clear(box, SKY);
      gl.uniformMatrix4fv(this.uniform("camera"), false, perspective(view, box[2] / box[3]));
      this.pane(pane, parts, marked);
    }
  }

  /**
   * @param {Pane} pane
   * @param {(Still["parts"][number] & { color: number[] })[]} parts
   * @param {number} [marked]
   */
  pane({ layers, view }, parts, marked) {
    const { gl } = this;
    const isOverlaid = layers.length > 1;
    const solids = parts.filter(({ sensor }) => !sensor);
    const moving = solids.filter(({ role }) => role !== "fixed");
    for (const part of solids) if (part.role === "fixed") this.part(part, view, [...GROUND, 1], PAINT.tiled);
    gl.enable(gl.BLEND);
    // Walls and ceilings must not hide what moves, nor a pile the marked body: they show through, faintly.
    for (const isMarked of [false, true]) {
      const group = moving.filter(({ body }) => (body === marked) === isMarked);
      gl.depthMask(false);
      gl.depthFunc(gl.GREATER);
      for (const part of group) this.part(part, view, [...part.color, isMarked ? 0.35 : 0.1], PAINT.flat);
      gl.depthFunc(gl.LEQUAL);
      gl.depthMask(!isOverlaid);
      for (const part of group) {
        const shade = part.role === "wheel" ? 0.45 : part.role === "kinematic" ? 0.6 : 1 - 0.11 * (part.body % 3);
        const isRound = ["capsule", "cylinder", "lathe"].includes(part.form.kind);
        const color = [...part.color.map((channel) => channel * shade), isOverlaid ? 0.35 : 1];
        this.part(part, view, color, isRound ? PAINT.quartered : PAINT.plain);
      }
    }
    gl.depthMask(false);
    for (const part of parts) if (part.sensor) this.part(part, view, [0.95, 0.9, 0.3, 0.15], PAINT.plain);
    for (const { still, color } of layers) this.joints(still.lines, view, isOverlaid ? color : [0.9, 0.93, 1]);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  /**
   * @param {Still["parts"][number]} part
   * @param {View} view
   * @param {number[]} color
   * @param {number} paint
   */
  part({ form, pose }, view, color, paint) {
    const { gl } = this;
    let mesh = this.meshes.get(form);
    if (!mesh) {
      const numbers = new Float32Array(corners(form));
      this.meshes.set(form, mesh = { buffer: gl.createBuffer(), count: numbers.length / 6 });
      gl.bindBuffer(gl.ARRAY_BUFFER, mesh.buffer);
      gl.bufferData(gl.ARRAY_BUFFER, numbers, gl.STATIC_DRAW);
    }
    gl.bindBuffer(gl.ARRAY_BUFFER, mesh.buffer);
    gl.enableVertexAttribArray(1);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 24, 0);
    gl.vertexAttribPointer(1, 3, gl.FLOAT, false, 24, 12);
    this.style(pose, view, color, paint);
    gl.drawArrays(gl.TRIANGLES, 0, mesh.count);
  }

  /**
   * @param {number[]} lines
   * @param {View} view
   * @param {number[]} color
   */
  joints(lines, view, color) {
    const { gl } = this;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.lines);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(lines), gl.STREAM_DRAW);
    gl.disableVertexAttribArray(1);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    this.style([0, 0, 0, 0, 0, 0, 1], view, [...color, 0.9], PAINT.flat);
    gl.drawArrays(gl.LINES, 0, lines.length / 3);
  }

  /**
   * @param {Pose} pose
   * @param {View} view
   * @param {number[]} color
   * @param {number} paint
   */
  style(pose, view, color, paint) {
    this.gl.uniform3fv(this.uniform("position"), add(pose, view.center, -1));
    this.gl.uniform4fv(this.uniform("rotation"), pose.slice(3));
    this.gl.uniform4fv(this.uniform("color"), color);
    this.gl.uniform1i(this.uniform("paint"), paint);
  }

  /**
   * @param {Pane["box"]} box
   * @param {number[]} color
   */
  clear(box, [red, green, blue]) {
    const { gl } = this;
    gl.enable(gl.SCISSOR_TEST);
    gl.viewport(...box);
    gl.scissor(...box);
    gl.clearColor(red, green, blue, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }

  /** @param {string} name */
  uniform(name) {
    if (!this.uniforms.has(name)) this.uniforms.set(name, this.gl.getUniformLocation(this.program, name));
    return this.uniforms.get(name) ?? null;
  }
}
