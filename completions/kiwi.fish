# Completion of kiwi for fish. Link this file into ~/.config/fish/completions/.

# Whether the words typed so far, without flags and their values, match a regular expression.
function __kiwi_after
    set -l words
    set -l is_value
    for word in (commandline -opc)[2..]
        if test -n "$is_value"
            set is_value
        else if contains -- $word --mode --agent --model --resume --worktree --nvim --output --max-steps --id --from
            set is_value yes
        else if not string match -q -- '-*' $word
            set -a words $word
        end
    end
    string match -qr -- "^($argv[1])\$" "$words"
end

function __kiwi_agents
    string join \n claude codex gemini opencode
    set -l config ~/.config
    test -n "$XDG_CONFIG_HOME"; and set config $XDG_CONFIG_HOME
    for file in $config/kiwi/agents/*.json
        string replace -r '.*/(.*)\.json$' '$1' -- $file
    end
end

complete -c kiwi -f
complete -c kiwi -s h -l help -d 'Show the usage'
complete -c kiwi -s V -l version -d 'Show the version'
complete -c kiwi -s p -l print -d 'One turn with no interface'
complete -c kiwi -l mode -xa 'plan ask auto work' -d 'What Kiwi may do unasked'
complete -c kiwi -l allow-writes -d 'Allow changes inside the project'
complete -c kiwi -l allow-bash -d 'Allow commands and commits'
complete -c kiwi -l yolo -d 'Turn every ask into allow'
complete -c kiwi -l trust -d 'Switch on the set-up of the project for this run'
complete -c kiwi -l agent -rFa '(__kiwi_agents)' -d 'Use an agent file'
complete -c kiwi -l model -x -d 'The model for this run'
complete -c kiwi -l continue -d 'Go on with the latest conversation'
complete -c kiwi -l resume -x -d 'Go on with that conversation'
complete -c kiwi -l detach -d 'Start a conversation with nobody attached'
complete -c kiwi -l worktree -x -d 'Work in a git worktree of that name'
complete -c kiwi -l nvim -rF -d 'Use the buffers of that Neovim'
complete -c kiwi -l no-nvim -d 'Work on disk, even beside a Neovim'
complete -c kiwi -l output -xa 'text json jsonl' -d 'The form of the output'
complete -c kiwi -l max-steps -x -d 'Steps in one turn before Kiwi asks'

complete -c kiwi -n '__kiwi_after ""' -a pane -d 'Open the pane in a tmux split'
complete -c kiwi -n '__kiwi_after ""' -a attach -d 'Join the running conversation'
complete -c kiwi -n '__kiwi_after ""' -a serve -d 'Connect Neovim to a conversation'
complete -c kiwi -n '__kiwi_after ""' -a send -d 'Send a prompt to the running conversation'
complete -c kiwi -n '__kiwi_after ""' -a answer -d 'Answer the approval that is waiting'
complete -c kiwi -n '__kiwi_after ""' -a status -d 'Show the running conversations'
complete -c kiwi -n '__kiwi_after ""' -a doctor -d 'Check what works on this machine'
complete -c kiwi -n '__kiwi_after ""' -a settings -d 'List, get, set or unset settings'
complete -c kiwi -n '__kiwi_after ""' -a policy -d 'Ask what the gate would decide'

complete -c kiwi -n '__kiwi_after "pane.*"' -l bindings -d 'Print tmux bindings'
complete -c kiwi -n '__kiwi_after "pane.*"' -l popup -d 'Open it in a tmux popup'
complete -c kiwi -n '__kiwi_after "pane.*"' -l why -d 'Ask about the last command in the shell'
complete -c kiwi -n '__kiwi_after "pane.*"' -l toggle -d 'Go back if the pane has the focus'
complete -c kiwi -n '__kiwi_after "(pane|answer).*"' -l from -x -d 'The tmux pane to act from'
complete -c kiwi -n '__kiwi_after "(send|answer).*"' -l id -x -d 'Which conversation'
complete -c kiwi -n '__kiwi_after serve' -l stdio -d 'Speak msgpack-RPC on stdin and stdout'
complete -c kiwi -n '__kiwi_after serve' -l mcp -d 'Offer the tools to another agent, as an MCP server'
complete -c kiwi -n '__kiwi_after doctor' -l json -d 'Print one JSON object'
complete -c kiwi -n '__kiwi_after answer' -a 'yes no all'
complete -c kiwi -n '__kiwi_after policy' -a 'check trust'
complete -c kiwi -n '__kiwi_after "policy trust"' -l revoke -d 'Take all trust in this project back'
complete -c kiwi -n '__kiwi_after settings' -a 'list get set unset import'
complete -c kiwi -n '__kiwi_after "settings (get|set|unset)"' -a '(command kiwi settings list 2>/dev/null | string replace -r " = .*" "")'
