uniform vec3 sun_direction, sun, ambient, zenith, horizon, aureole;
uniform float exposure;

vec4 encode(vec3 radiance) {
    vec3 light = radiance * exposure;
    return vec4(sqrt(light / (1.0 + light)), 1.0);
}
