uniform mat4 clip_from_vehicle;
in vec3 in_position, in_normal, in_color;
in vec2 in_uv;
in vec4 in_finish;
out vec3 position, normal, color;
out vec2 uv;
flat out vec4 finish;

void main() {
    position = in_position;
    normal = in_normal;
    color = in_color;
    uv = in_uv;
    finish = in_finish;
    gl_Position = clip_from_vehicle * vec4(in_position, 1.0);
}
