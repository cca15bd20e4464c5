// The light of LAMPS spotlights, as pedspec/backend/lamps.py describes them. The first two are the rig's own.
// The count is fixed so that the loop unrolls: on the CPU, indexing a uniform by a variable is several times slower.
#ifdef LAMPS
uniform vec4 lamp_places[LAMPS];  // from the eye, and the cosine of the rim
uniform vec4 lamp_axes[LAMPS];  // with z stretched by the flatness, and the flatness
uniform vec4 lamp_colors[LAMPS];  // and 1 / (1 - the cosine of the rim)

// `least` is the share that a surface takes however slanted it is: rough ground scatters a grazing beam back.
vec3 lamplight(vec3 point, vec3 n, float least, float retro) {
    vec3 total = vec3(0.0);
    for (int lamp = 0; lamp < LAMPS; lamp++) {
        vec3 ray = point - lamp_places[lamp].xyz;
        float nearness = inversesqrt(dot(ray, ray) + 1.0);
        vec3 squeezed = vec3(ray.xy, ray.z * lamp_axes[lamp].w);
        float along = dot(squeezed, lamp_axes[lamp].xyz) * inversesqrt(dot(squeezed, squeezed) + 1e-6);
        float beam = clamp((along - lamp_places[lamp].w) * lamp_colors[lamp].w, 0.0, 1.0);
        float facing = max(-dot(n, ray) * nearness, least);
        if (lamp < 2) facing += retro;
        total += lamp_colors[lamp].rgb * (beam * beam * (3.0 - 2.0 * beam) * facing * nearness * nearness);
    }
    return total;
}
#endif
