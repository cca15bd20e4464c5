uniform mat3 direction_from_clip;
in vec2 clip;
out vec4 coded;

void main() {
    vec3 ray = normalize(direction_from_clip * vec3(clip, 1.0));
    coded = encode(mix(horizon, zenith, sqrt(max(ray.z, 0.0))));
}
