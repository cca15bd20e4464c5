# Written by `pedspec completion bash`.
{% macro offer(values) %}words={{ values.words|join(" ")|quote }} paths={{ values.paths|quote }}{% endmacro %}
_pedspec() {
    local command=pedspec current=$2 previous=$3 flags= words= paths= word
    # The shell splits --format=json into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        case "$command $word" in
        {{ commands[1:]|map(attribute="path")|map("quote")|join(" | ") }}) command+=" $word" ;;
        esac
    done
    case "$command/$previous" in
    {% for command in commands %}
    {% for option in command.options if option.values %}
    {% for flag in option.flags %}{{ (command.path ~ "/" ~ flag)|quote }}{{ "" if loop.last else " | " }}{% endfor %}) {{ offer(option.values) }} ;;
    {% endfor %}
    {{ (command.path ~ "/")|quote }}*)
        flags={{ command.options|map(attribute="flags")|map("join", " ")|join(" ")|quote }}
        {% if command.subcommands %}
        words={{ command.subcommands|join(" ")|quote }} ;;
        {% else %}
        {{ offer(command.arguments) }} ;;
        {% endif %}
    {% endfor %}
    esac
    [[ $current == -* ]] && words=$flags paths=
    COMPREPLY=()
    while IFS= read -r word; do COMPREPLY+=("$word"); done < <(
        compgen -W "$words" -- "$current"
        case $paths in
        any) compgen -f -- "$current" ;;
        folder) compgen -d -- "$current" ;;
        yaml) compgen -d -- "$current"; compgen -f -- "$current" | grep -iE '\.ya?ml$' ;;
        esac
    )
    [[ -z $paths ]] || compopt -o filenames 2>/dev/null
    return 0
}
complete -F _pedspec pedspec
