// Water and snow on the street.
#if defined(WET) || defined(SNOW)
uniform sampler2D cloud_noise;
uniform vec2 anchor;  // a point of the street, from the eye, so that patches stay on it as the rig drives
uniform float road_level_m;

// Spread about evenly from 0 to 1, in patches of about 0.1 / `per_m` metres along and across the road.
float patches(vec3 point, vec2 per_m) {
    float noise = texture(cloud_noise, (point.xy - anchor) * per_m + pattern).r;
    return 0.5 + 0.5 * (noise - 0.5) * inversesqrt((noise - 0.5) * (noise - 0.5) + 0.025);
}
#endif

#ifdef SNOW
uniform float road_snow;
const vec3 SNOW_ALBEDO = vec3(0.80, 0.82, 0.86);

float snow_on(vec3 n, float height_m, float unevenness) {
    float cover = height_m < road_level_m ? road_snow : snow_cover * smoothstep(0.2, 0.7, n.z);
    return smoothstep(-0.22, 0.22, 1.25 * cover - 0.1 - unevenness) * smoothstep(0.0, 0.1, cover);
}
#endif

#ifdef WET
uniform sampler2D mirror;  // the street upside down: smeared in its upper half, and sharp in its lower
uniform vec2 mirror_scale;
uniform float wetness, puddles;

vec3 mirrored(bool sharp, float ripple) {
    vec2 place = clamp(gl_FragCoord.xy * mirror_scale + vec2(0.1, 1.0) * ripple, 0.004, 0.996);
    return decode(texture(mirror, vec2(place.x, 0.5 * place.y + (sharp ? 0.5 : 0.0))).rgb);
}
#endif
