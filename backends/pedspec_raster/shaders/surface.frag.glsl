// Lights one surface: a PERSON, or a GLOSSY, MATT or CLEAR part of the street. SUNNY adds shadows and LAMPS the
// lights; WET, SNOW and FOG add the weather.
// On the CPU both sides of a branch run, so each case is compiled apart.
#ifdef PERSON
uniform sampler2D layers;
#else
uniform sampler2DArray layers;
#endif
uniform sampler2DShadow shadow_map;
uniform sampler2D ground_map, surroundings;
in vec3 from_eye, normal, color, skylight, spot, in_near, in_far;
in vec2 uv;
// Roughness; metallic, or a glass's clearness, or -1 indoors; glow or minus the retro-reflection; layer.
flat in vec4 finish;
out vec4 coded;

const vec4 BEYOND_GROUND_MAP = vec4(0.0, 0.15, 0.5, 0.0);

float saturate(float x) {
    return clamp(x, 0.0, 1.0);
}

// 0 well inside a map that spans -0.5 to 0.5, rising to 1 at its edge.
float outside(vec2 place) {
    return saturate(max(abs(place.x), abs(place.y)) * 25.0 - 11.5);
}

vec3 texel() {
#ifdef PERSON
    vec3 srgb = texture(layers, uv).rgb;
#else
    // Mipmaps blur a slanted surface along its short axis too. Anisotropic filtering is far too slow on the CPU, so
    // the level is lowered towards the mean of the two axes.
    vec2 across = dFdx(uv), down = dFdy(uv);
    float stretch = abs(log2(max(dot(across, across), 1e-20) / max(dot(down, down), 1e-20)));
    vec3 srgb = texture(layers, vec3(uv, finish.w), -min(0.3 * stretch, 1.7)).rgb;
#endif
    return srgb * (srgb * (srgb * 0.305306 + 0.682171) + 0.012523);
}

float sunlit() {
#ifdef SUNNY
    bool far = max(abs(in_near.x), abs(in_near.y)) > 0.495;
    vec3 place = far ? in_far : in_near;
    float lit = texture(shadow_map, vec3(0.5 * place.x + (far ? 0.75 : 0.25), place.yz + 0.5));
    return max(lit, far ? outside(in_far.xy) : 0.0);
#else
    return 1.0;
#endif
}

// GGX, with the usual cheap stand-in for its shadowing and Fresnel terms.
float highlight(vec3 n, vec3 ray, float roughness) {
    vec3 halfway = sun_direction - ray;
    float length2 = dot(halfway, halfway) + 1e-6, along = dot(n, halfway);
    float alpha2 = max(roughness * roughness * roughness * roughness, 4e-4);
    float spread = along * along / length2 * (alpha2 - 1.0) + 1.0;
    return alpha2 / (spread * spread * max(length2, 0.4) * (roughness + 0.5));
}

vec3 reflected(vec3 direction) {
    vec3 folded = direction / (abs(direction.x) + abs(direction.y) + abs(direction.z));
    vec2 place = folded.z >= 0.0 ? folded.xy : (1.0 - abs(folded.yx)) * sign(folded.xy);
    return decode(texture(surroundings, place * 0.5 + 0.5).rgb);
}

void main() {
    vec3 n = normal * inversesqrt(dot(normal, normal) + 1e-12);
    float range2 = dot(from_eye, from_eye), nearness = inversesqrt(range2);
    vec3 ray = from_eye * nearness;
    float slant = 1.0 - saturate(-dot(n, ray));
    float grazing = slant * slant * slant * slant * slant;
    float smoothness = 1.0 - finish.x;

    // Contact shade, covered sky, stains.
    vec4 ground = mix(texture(ground_map, spot.xy + 0.5), BEYOND_GROUND_MAP, outside(spot.xy));
    float uncovered = 1.0 - 0.93 * ground.r * saturate(1.25 - 1.4 * spot.z);
    vec3 diffuse = skylight * (uncovered * (1.0 - 0.55 * ground.g * saturate(1.3 - 0.2 * spot.z)));
    vec3 direct = sun * (max(dot(n, sun_direction), 0.0) * sunlit());

    vec3 detail = texel();
    vec3 albedo = detail * color;
#ifdef MATT
    albedo *= 1.0 + (ground.b - 0.5) * (0.2 + 0.35 * abs(n.z)) * min(finish.w, 1.0);
#endif
#if defined(WET) || defined(SNOW)
    float unevenness = patches(from_eye, vec2(0.021, 0.037)), bare = 1.0, outdoors = step(0.0, finish.y);
    float grain = detail.g - 0.5;
#endif
#ifdef WET
    // Water darkens what soaks it up, and stands in the hollows of level ground. Grass, the roughest, hides it.
    float level = step(0.9, n.z) * step(spot.z, 0.3) * step(finish.x, 0.97) * outdoors;
    float puddle = level * smoothstep(0.0, 0.07, puddles - unevenness + 0.12 * grain) * step(spot.z, road_level_m);
    albedo *= 1.0 - outdoors * wetness * finish.x * (0.2 + 0.3 * saturate(n.z)) - 0.15 * puddle;
#endif
#ifdef SNOW
    // Wheels draw it out into tracks on the road.
    float tracks = patches(from_eye, vec2(0.0012, 0.11));
    unevenness = mix(unevenness, tracks, spot.z < road_level_m ? 0.72 : 0.1);
    float snow = snow_on(n, spot.z, unevenness + 0.9 * grain) * saturate(1.0 - 1.2 * ground.r * step(spot.z, 0.3));
    snow *= outdoors;
    albedo = mix(albedo, SNOW_ALBEDO * (0.92 + 0.25 * grain - 0.2 * unevenness * step(spot.z, road_level_m)), snow);
    bare -= snow;
    smoothness *= bare;
#endif
    vec3 light = direct + diffuse;
#ifdef LAMPS
    float least = 0.03 + 0.1 * n.z * n.z * step(spot.z, 0.3);
#ifdef WET
    least *= 1.0 - 0.5 * wetness * level * bare;  // water sends a beam onwards
#endif
    vec3 lamps = lamplight(from_eye, n, least, max(-finish.z, 0.0) * (1.0 - slant * slant));
    light += lamps * uncovered + lamp_color * (lamp_level * max(finish.z, 0.0));
#endif

#if defined(GLOSSY) || defined(CLEAR)
#ifdef CLEAR
    float metallic = 0.0;
#else
    float metallic = finish.y;
#endif
    vec3 head_on = mix(vec3(0.04), albedo, metallic);
    vec3 fresnel = mix(head_on + 0.05 * smoothness, vec3(smoothness), grazing);
    vec3 radiance = albedo * light * ((1.0 - 0.6 * metallic) * (1.0 - grazing * smoothness));
    radiance += direct * head_on * highlight(n, ray, finish.x) + reflected(reflect(ray, n)) * fresnel * uncovered;
#else
    vec3 radiance = albedo * light + direct * (0.04 * highlight(n, ray, finish.x));
    radiance += diffuse * (smoothness * (0.03 + 0.35 * grazing));
#endif
#ifdef WET
    float film = level * bare * mix(wetness * (0.68 - 0.3 * unevenness - 0.5 * grain), 1.0, puddle);
    vec3 reflection = mirrored(puddle > 0.5, (0.05 - 0.03 * puddle) * grain);
    radiance = mix(radiance, reflection, film * (0.03 + 0.97 * grazing));
#endif
#ifdef FOG
    // Spray hangs over a road in the rain.
    float range = range2 * nearness, spray = 0.1 * rain * saturate(1.0 - 0.6 * spot.z) * range / (range + 30.0);
    radiance = mix(fog_color(ray), radiance, exp(-extinction_per_m * range) * (1.0 - spray));
#endif
    coded = encode(mix(horizon, radiance, 1.0 / (1.0 + range2 * nearness / haze_m)));
#ifdef CLEAR
    // Blending mixes codes, not light. So a bright reflection is given more of the mix, as it would drown what is behind.
    coded.a = 1.0 - finish.y * (1.0 - grazing) * (1.0 - coded.g * coded.g);
#endif
}
