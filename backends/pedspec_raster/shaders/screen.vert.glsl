// One triangle over the whole target, behind everything else.
out vec2 clip;

void main() {
    clip = vec2(gl_VertexID >> 1, gl_VertexID & 1) * 4.0 - 1.0;
    gl_Position = vec4(clip, 0.9999998, 1.0);
}
