// The layer marks the blocks in which a lamp is near.
void main() {
    int count = texelFetch(layer, here() / BLOCK, 0).r > 0.5 ? 49 : 0;
    vec3 own = fetched(here()), spill = vec3(0.0);
    for (int each = 0; each < count; each++) {
        ivec2 away = ivec2(each % 7, each / 7) - 3;
        vec3 lamp = fetched(here() + away);
        float share = 0.25 * saturate((255.0 * highest(lamp) - 244.0) / 9.0);
        spill = max(spill, recode(decode(lamp) * share) * saturate(1.75 - 0.5 * length(vec2(away))));
    }
    // Light leaks between a sensor's colours.
    float code = 255.0 * highest(own);
    float leaked = 0.43 * saturate((code - 240.0) / 8.0) + 0.45 * saturate((code - 248.0) / 6.0);
    color = vec4(max(own, code > BURNT ? vec3(leaked) : spill), 1.0);
}
