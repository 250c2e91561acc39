package warden

import (
	"context"
	"errors"

	"bobbin/adapters/internal/amstore"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/script"
)

// passwords is the parent shell's environment, so that no file has them but the credentials.
func (l *launch) passwords() (env []string) {
	for name, password := range l.stores.Passwords {
		env = append(env, name+"="+password)
	}
	return env
}

func (l *launch) storeVariables() (variables []script.Variable) {
	for _, file := range l.stores.Files {
		variables = append(variables, script.Variable{Name: file.Variable, Value: l.workDir(file.Name)})
	}
	for name := range l.stores.Passwords {
		variables = append(variables, script.Variable{Name: name, Given: true})
	}
	return variables
}

func (l *launch) writeStores() (err error) {
	for _, file := range l.stores.Files {
		err = errors.Join(err, l.work.Write(file.Name, file.Content, 0o600))
	}
	return err
}

// removeSecrets is for a working directory that outlasts its container's run.
func removeSecrets(ctx context.Context, work safefs.Dir) (err error) {
	for _, name := range append(amstore.FileNames(), script.TokenFile) {
		err = errors.Join(err, work.RemoveAll(ctx, name))
	}
	return err
}
