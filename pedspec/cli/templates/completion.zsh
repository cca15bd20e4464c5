#compdef pedspec
# Written by `pedspec completion zsh`.
{% set files = {"any": "_files", "folder": "_files -/", "yaml": '_files -g "*.(#i)y(a|)ml(-.)"'} %}
{% macro action(values) -%}
{% if values.words and values.paths %}{compadd {{ values.words|join(" ") }}; {{ files[values.paths] }}}
{%- elif values.words %}({{ values.words|join(" ") }})
{%- else %}{{ files.get(values.paths, " ") }}{% endif %}
{%- endmacro %}
{% for command in commands %}

_{{ command.path|replace(" ", "_") }}() {
    local curcontext=$curcontext state line
    _arguments -C \
    {% for option in command.options %}
    {% for flag in option.flags %}
    {% set sign = ("=" if flag.startswith("--") else "+") if option.values else "" %}
        {{ ("*" ~ flag ~ sign ~ "[" ~ option.help|zsh_text ~ "]" ~ (":value:" ~ action(option.values) if option.values else ""))|quote }} \
    {% endfor %}
    {% endfor %}
    {% if command.subcommands %}
        '1: :->command' '*:: :->rest' && return
    local -a names=(
        {% for name, help in command.subcommands.items() %}
        {{ (name ~ ":" ~ help)|quote }}
        {% endfor %}
    )
    case $state in
    command) _describe command names ;;
    rest) _call_function - _{{ command.path|replace(" ", "_") }}_$line[1] ;;
    esac
    {% else %}
        {{ ("*:argument:" ~ action(command.arguments))|quote }}
    {% endif %}
}
{% endfor %}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _pedspec "$@"; else compdef _pedspec pedspec; fi
