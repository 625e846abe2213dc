# Completion of kiwi for bash. Source this file from ~/.bashrc.

# Offers the arguments that start with the word being typed. Unlike compgen -W, it never expands them.
_kiwi_offer() {
  local word
  for word in "$@"; do
    [[ $word == "$cur"* ]] && printf -v word %q "$word" && COMPREPLY+=("$word")
  done
  return 0
}

_kiwi_agents() {
  local file
  _kiwi_offer claude codex gemini opencode
  for file in "${XDG_CONFIG_HOME:-$HOME/.config}"/kiwi/agents/*.json; do
    [[ -e $file ]] && file=${file##*/} && _kiwi_offer "${file%.json}"
  done
}

_kiwi_setting_keys() {
  local line
  while IFS= read -r line; do _kiwi_offer "${line%% = *}"; done < <(command kiwi settings list 2>/dev/null)
}

_kiwi() {
  local cur=${COMP_WORDS[COMP_CWORD]} flag= word
  local -a words=()
  COMPREPLY=()

  # `flag` ends up as the flag whose value is being typed. Bash splits --mode=ask into three words.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $flag ]]; then
      [[ $word == = ]] || flag=
      continue
    fi
    case $word in
      --mode | --agent | --model | --resume | --worktree | --nvim | --output | --max-steps | --id | --from) flag=$word ;;
      -*) ;;
      *) words+=("$word") ;;
    esac
  done
  [[ $cur == = ]] && cur=

  if [[ $flag ]]; then
    case $flag in
      --mode) _kiwi_offer plan ask auto work ;;
      --output) _kiwi_offer text json jsonl ;;
      --agent) _kiwi_agents ;;
    esac
  elif [[ $cur == -* ]]; then
    _kiwi_offer --help --version --print --mode --allow-writes --allow-bash --yolo --trust --agent --model \
      --detach --worktree --continue --resume --nvim --no-nvim --output --max-steps
    case ${words[0]-} in
      pane) _kiwi_offer --bindings --popup --why --toggle --from ;;
      serve) _kiwi_offer --stdio --mcp ;;
      send) _kiwi_offer --id ;;
      answer) _kiwi_offer --id --from ;;
      doctor) _kiwi_offer --json ;;
      policy) [[ ${words[1]-} == trust ]] && _kiwi_offer --revoke ;;
    esac
  else
    case ${words[*]-} in
      '') _kiwi_offer pane attach serve send answer status doctor settings policy ;;
      answer) _kiwi_offer yes no all ;;
      policy) _kiwi_offer check trust ;;
      settings) _kiwi_offer list get set unset import ;;
      'settings get' | 'settings set' | 'settings unset') _kiwi_setting_keys ;;
    esac
  fi
  return 0
}

complete -o default -F _kiwi kiwi
