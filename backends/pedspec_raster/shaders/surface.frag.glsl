// Lights one surface. GLOSSY adds reflections, PERSON reads an atlas, SUNNY reads the shadow map.
// On the CPU both sides of a branch run, so each case is compiled apart.
uniform sampler2DArray layers;
uniform sampler2DShadow shadow_map;
uniform sampler2D ground_map, surroundings;
uniform mat3 sun_from_vehicle;
uniform vec3 eye, near_low, near_scale, far_low, far_scale;
uniform vec2 ground_corner;
uniform float shadow_size, ground_scale;
in vec3 position, normal, color;
in vec2 uv;
flat in vec4 finish;  // roughness, metallic, glow, layer
out vec4 coded;

const vec3 LAMP = vec3(1.0, 0.72, 0.42);
const vec3 GROUND_ALBEDO = vec3(0.17, 0.16, 0.14);

vec3 texel() {
#if defined(PERSON)
    vec3 srgb = texture(layers, vec3(uv, 0.0), -0.5).rgb;
#else
    vec2 across = dFdx(uv), down = dFdy(uv);
    float stretch = abs(log2(max(dot(across, across), 1e-20) / max(dot(down, down), 1e-20)));
    vec3 srgb = texture(layers, vec3(uv, finish.w), -0.3 - min(0.3 * stretch, 1.7)).rgb;
#endif
    return srgb * (srgb * (srgb * 0.305306 + 0.682171) + 0.012523);
}

float sunlit(vec3 n) {
#ifdef SUNNY
    vec3 p = sun_from_vehicle * position;
    vec2 edge = abs((p.xy - near_low.xy) * near_scale.xy - 0.5);
    bool far = max(edge.x, edge.y) > 0.49;
    vec3 scale = far ? far_scale : near_scale;
    p += sun_from_vehicle * n * 1.5 / (shadow_size * min(scale.x, scale.y));
    p = (p - (far ? far_low : near_low)) * scale;
    edge = abs(p.xy - 0.5);
    float lit = texture(shadow_map, vec3((p.x + float(far)) * 0.5, p.yz));
    return max(lit, clamp(max(edge.x, edge.y) * 25.0 - 11.5, 0.0, 1.0));
#else
    return 1.0;
#endif
}

void main() {
    vec3 n = normal * inversesqrt(dot(normal, normal) + 1e-12);
    vec3 ray = position - eye;
    float range_m = length(ray);
    ray /= range_m;
    float facing = clamp(-dot(n, ray), 0.0, 1.0);
    float smoothness = 1.0 - finish.x;

    vec2 spot = (position.xy + 0.15 * n.xy - ground_corner) * ground_scale;
    vec2 edge = abs(spot - 0.5);
    vec4 ground = mix(vec4(0.0, 0.15, 0.5, 0.0), texture(ground_map, spot), clamp(12.5 - 25.0 * max(edge.x, edge.y), 0.0, 1.0));
    float contact = ground.r * clamp(1.25 - 1.4 * position.z, 0.0, 1.0);
    float open_sky = (1.0 - 0.93 * contact) * (1.0 - 0.55 * ground.g * clamp(1.3 - 0.2 * position.z, 0.0, 1.0));

    vec3 albedo = texel() * color;
#if !defined(GLOSSY) && !defined(PERSON)
    albedo *= 1.0 + (ground.b - 0.5) * (0.2 + 0.35 * abs(n.z)) * min(finish.w, 1.0);
#endif

    vec3 direct = sun * max(dot(n, sun_direction), 0.0) * sunlit(n);
    vec3 bounce = GROUND_ALBEDO * (ambient + sun * (0.7 * sun_direction.z + 0.8 * max(-dot(n.xy, sun_direction.xy), 0.0)));
    vec3 diffuse = mix(bounce, ambient, 0.5 + 0.5 * n.z) + aureole * 0.08 * max(dot(n, sun_direction) + 0.3, 0.0);
    diffuse += LAMP * (lamp_level * ground.a * (0.45 + 0.35 * n.z) * clamp(2.0 - 0.3 * position.z, 0.0, 1.0));
    vec3 radiance = albedo * ((direct + diffuse * open_sky) * (1.0 - 0.6 * finish.y) + finish.z * lamp_level);

    // The sun's highlight: GGX, with the usual cheap stand-in for its shadowing and Fresnel terms.
    vec3 halfway = normalize(sun_direction - ray);
    float alpha2 = max(finish.x * finish.x * finish.x * finish.x, 4e-4);
    float along = dot(n, halfway), spread = along * along * (alpha2 - 1.0) + 1.0;
    float incidence = dot(sun_direction, halfway);
    vec3 head_on = mix(vec3(0.04), albedo, finish.y);
    radiance += direct * head_on * alpha2 / (spread * spread * max(incidence * incidence, 0.1) * (4.0 * finish.x + 2.0));

    float grazing = (1.0 - facing) * (1.0 - facing);
    grazing *= grazing * (1.0 - facing);
    vec3 haze = low_sky(ray);
#ifdef GLOSSY
    vec3 mirrored = ray + 2.0 * facing * n;
    vec3 folded = mirrored / (abs(mirrored.x) + abs(mirrored.y) + abs(mirrored.z));
    vec2 place = folded.z >= 0.0 ? folded.xy : (1.0 - abs(folded.yx)) * sign(folded.xy);
    vec3 reflected = decode(texture(surroundings, place * 0.5 + 0.5).rgb);
    vec3 fresnel = mix(head_on + 0.05 * smoothness, vec3(smoothness), grazing);
    radiance = radiance * (1.0 - grazing * smoothness) + reflected * fresnel * (1.0 - contact);
#else
    radiance += diffuse * open_sky * smoothness * (0.03 + 0.35 * grazing);
#endif
    coded = encode(mix(radiance, haze, range_m / (range_m + haze_m)));
}
