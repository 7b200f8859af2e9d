# shellcheck shell=bash
# Bash completion for mathaudit. `mathaudit --generate bash` appends _mathaudit_words, which prints
# the "commands", or a command's "options", its "operands" or the values of one of its options.

_mathaudit() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    local command=audit words listed=
    [[ $COMP_CWORD -gt 1 && ${COMP_WORDS[1]} != -* ]] && command=${COMP_WORDS[1]}
    # Bash makes three words of --option=value.
    if [[ $word == = ]]; then
        word=
    elif [[ $before == = ]]; then
        before=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if [[ $before == -* ]] && words=$(_mathaudit_words "$command" "$before"); then
        [[ $word == *,* && $words != @* ]] && listed=${word%,*},
    elif [[ $word == -* ]]; then
        words=$(_mathaudit_words "$command" options)
    elif [[ $COMP_CWORD == 1 ]]; then
        words=$(_mathaudit_words commands)
    else
        words=$(_mathaudit_words "$command" operands)
    fi

    COMPREPLY=()
    case $words in
    @files) compopt -o default 2>/dev/null ;;
    @folders) compopt -o dirnames 2>/dev/null ;;
    *) mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$words" -- "${word#"$listed"}") ;;
    esac
    return 0
}

complete -F _mathaudit mathaudit
