void main() {
    color = texture(source, 2.0 * gl_FragCoord.xy / size);
}
