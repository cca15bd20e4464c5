uniform mat3 direction_from_clip;
in vec2 clip;
out vec4 coded;

void main() {
    coded = encode(sky(normalize(direction_from_clip * vec3(clip, 1.0))));
}
