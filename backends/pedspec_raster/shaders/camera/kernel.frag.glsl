// A symmetric filter along an AXIS, out to REACH pixels. Its weights are matrices, which reach the shader more quickly.
uniform mat4 near_weights, far_weights;

void main() {
    vec3 total = near_weights[0][0] * texelFetch(source, here(), 0).rgb;
    for (int away = 1; away <= REACH; away++) {
        float weight = away < 16 ? near_weights[away / 4 % 4][away % 4] : far_weights[away / 4 % 4][away % 4];
        total += weight * (fetched(here() - away * AXIS) + fetched(here() + away * AXIS));
    }
    color = vec4(total, 1.0);
}
