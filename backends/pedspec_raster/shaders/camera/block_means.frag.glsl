// The layer is the thumbnail. Each entry of the table is two bytes.
uniform float least, table_step;

float entry(float code) {
    return dot(by_code(code).rg, vec2(255.0, 255.0 * 256.0));
}

void main() {
    int count = texelFetch(layer, here(), 0).a > least ? BLOCK * BLOCK : 0;
    vec3 total = vec3(0.0);
    for (int each = 0; each < count; each++) {
        vec3 coded = fetched(BLOCK * here() + ivec2(each % BLOCK, each / BLOCK));
        total += vec3(entry(coded.r), entry(coded.g), entry(coded.b));
    }
    color = vec4(total * (table_step / float(BLOCK * BLOCK)), 1.0);
}
