// The fields of `Lighting`, and what every pass that writes light does with it.
uniform vec3 sun_direction, sun, ambient, zenith, horizon, aureole, cloud_lit, cloud_shade;
uniform vec2 pattern;
uniform float cloud_cover, haze_m, lamp_level, exposure;

// The 8-bit coding of pedspec/sensors/imaging.py.
vec4 encode(vec3 radiance) {
    vec3 light = max(radiance * exposure, 1e-8);
    return vec4(light * inversesqrt(light * light + light), 1.0);
}

vec3 decode(vec3 coded) {
    vec3 square = coded * coded;
    return square / (exposure * (1.004 - square));
}
