void main() {
    vec3 total = vec3(0.0), most = vec3(0.0);
    for (int each = 0; each < BLOCK * BLOCK; each++) {
        vec3 coded = fetched(BLOCK * here() + ivec2(each % BLOCK, each / BLOCK));
        total += coded;
        most = max(most, coded);
    }
    color = vec4(total / float(BLOCK * BLOCK), highest(most));
}
