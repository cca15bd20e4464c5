# Written by `pedspec completion fish`.
{% set files = {"folder": "(__fish_complete_directories)", "yaml": "(__pedspec_specs)"} %}
{% macro offer(values) -%}
{{ "-F" if values.paths == "any" else "-f" }} -a {{ (values.words + (files.get(values.paths, ""),))|join(" ")|trim|quote }}
{%- endmacro %}
function __pedspec_in
    set -l command pedspec
    for word in (commandline -opc)[2..]
        contains -- "$command $word" {{ commands[1:]|map(attribute="path")|map("quote")|join(" ") }}
        and set command "$command $word"
    end
    test "$command" = "$argv"
end

function __pedspec_specs
    complete -C "__pedspec_no_command "(commandline -ct) | string match -rie '(?:\.ya?ml|/)$'
end

complete -c pedspec -f
{% for command in commands %}
{% set rule = "complete -c pedspec -n " ~ ("__pedspec_in " ~ command.path)|quote %}

{% for name, help in command.subcommands.items() %}
{{ rule }} -a {{ name|quote }} -d {{ help|quote }}
{% else %}
{{ rule }} {{ offer(command.arguments) }}
{% endfor %}
{% for option in command.options %}
{{ rule }}{% for flag in option.flags %} {{ "-l" if flag.startswith("--") else "-s" }} {{ flag.lstrip("-") }}{% endfor %} -d {{ option.help|quote }}{{ " -r " ~ offer(option.values) if option.values else "" }}
{% endfor %}
{% endfor %}
