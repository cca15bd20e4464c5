uniform sampler2DArray layers;
uniform sampler2DShadow shadow_map;
uniform mat3 sun_from_vehicle;
uniform vec3 eye, near_low, near_scale, far_low, far_scale;
uniform float shadow_size, haze_m, lamp_level;
in vec3 position, normal, color;
in vec2 uv;
flat in vec4 finish;
out vec4 coded;

float sunlit(vec3 n) {
    vec3 p = sun_from_vehicle * position;
    vec2 edge = abs((p.xy - near_low.xy) * near_scale.xy - 0.5);
    bool far = max(edge.x, edge.y) > 0.49;
    vec3 scale = far ? far_scale : near_scale;
    p += sun_from_vehicle * n * 1.5 / (shadow_size * min(scale.x, scale.y));
    p = (p - (far ? far_low : near_low)) * scale;
    edge = abs(p.xy - 0.5);
    float lit = texture(shadow_map, vec3((p.x + float(far)) * 0.5, p.yz));
    return max(lit, smoothstep(0.46, 0.5, max(edge.x, edge.y)));
}

void main() {
    vec3 n = normalize(normal);
    vec3 v = normalize(eye - position);
    vec3 albedo = pow(texture(layers, vec3(uv, finish.w)).rgb, vec3(2.2)) * color;
    vec3 light = sun * max(dot(n, sun_direction), 0.0) * sunlit(n) + ambient * (0.7 + 0.3 * n.z);
    float fresnel = (0.05 + 0.95 * pow(1.0 - clamp(dot(n, v), 0.0, 1.0), 5.0)) * pow(1.0 - finish.x, 2.0);
    vec3 radiance = mix(albedo * (light + finish.z * lamp_level), horizon, fresnel);
    coded = encode(mix(horizon, radiance, exp(-distance(eye, position) / haze_m)));
}
