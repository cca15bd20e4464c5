// The fields of `Lighting`, and what every pass that writes light does with it.
uniform vec3 sun_direction, sun, ambient, zenith, horizon, aureole, cloud_lit, cloud_shade, lamp_color;
uniform vec2 pattern;
uniform float cloud_cover, haze_m, lamp_level, exposure, extinction_per_m, rain, snow_cover;

// The 8-bit coding of pedspec/sensors/camera/imaging.py.
vec4 encode(vec3 radiance) {
    vec3 light = max(radiance * exposure, 1e-8);
#ifdef LAMPS
    // The top codes are far apart, so a lamp is dimmed as a whole, or its halo would take a false colour.
    light *= min(1.0, 63.0 / max(light.r, max(light.g, light.b)));
#endif
    return vec4(light * inversesqrt(light * light + light), 1.0);
}

// Fog is brighter towards a low sun.
vec3 fog_color(vec3 ray) {
    float sunward = 0.5 + 0.5 * dot(ray, sun_direction);
    sunward *= sunward * sunward;
    return horizon + aureole * (sunward * sunward);
}

vec3 decode(vec3 coded) {
    vec3 square = coded * coded;
    return square / (exposure * (1.004 - square));
}
