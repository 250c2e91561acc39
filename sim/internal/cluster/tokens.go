package cluster

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"bobbin/domain"
)

// TokenFate is what becomes of the delegation tokens that an application's containers carry.
type TokenFate uint8

// The fates.
const (
	TokensLast TokenFate = iota
	TokensExpire
	TokensReplaced // they expire, and the ResourceManager sends fresh ones
)

// TokenFateNames are the fates' names in scenarios.
var TokenFateNames = []string{TokensLast: "last", TokensExpire: "expire", TokensReplaced: "replaced"}

// tokenGrace is how long a finished application's tokens outlive the last heartbeat that lists it.
const tokenGrace = 30 * time.Second

// FreshTokens returns what heartbeats' answers bring for an application.
func (m *Manager) FreshTokens(id domain.AppID) []byte {
	if app := m.app(id); app.Tokens == TokensReplaced {
		return append([]byte("fresh "), app.token...)
	}
	return nil
}

// Token returns what an application's starts carry.
func (m *Manager) Token(id domain.AppID) []byte { return m.app(id).token }

// Authorize is the remote store's judgement of a write on an application's behalf.
func (m *Manager) Authorize(id domain.AppID, credentials [][]byte) error {
	app, valid := m.app(id), m.FreshTokens(id)
	if app.Tokens == TokensLast {
		valid = app.token
	}
	switch {
	case app.Ended && m.agenda.Now() > app.keptAlive+tokenGrace:
		return domain.Hopeless.Mark(errors.New("the token has been cancelled"))
	case !slices.ContainsFunc(credentials, func(file []byte) bool { return bytes.Equal(file, valid) }):
		return domain.Hopeless.Mark(errors.New("the token has expired"))
	default:
		return nil
	}
}

func (n *Node) readLogNews(report *domain.Report, heeded bool) {
	m := n.manager
	for _, id := range report.KeepAlive {
		app := m.app(id)
		if m.witness.KeptAlive(id, app.Ended); m.agenda.Now() <= app.keptAlive+tokenGrace {
			app.keptAlive = m.agenda.Now()
		}
	}
	if heeded {
		n.readLogs(report.Logs)
	}
}

// FreshTokens implements [ports.ResourceManager].
func (n *Node) FreshTokens(id domain.AppID) []byte { return n.manager.FreshTokens(id) }

func (n *Node) readLogs(reports []domain.LogReport) {
	for _, news := range reports {
		if n.Logs == nil {
			n.Logs = map[domain.AppID]domain.LogReport{}
		}
		n.Logs[news.App] = news
		n.manager.witness.HeardOfLogs(n.index, news)
	}
}
