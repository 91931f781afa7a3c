version: 1
language: go
message: Let clients change single notification settings
base:
  prefs/prefs.go: |
    package prefs

    type Prefs struct {
    	Email     bool `json:"email"`
    	Push      bool `json:"push"`
    	QuietHour int  `json:"quiet_hour"`
    }

    func (p Prefs) Valid() bool {
    	return p.QuietHour >= 0 && p.QuietHour < 24
    }
  api/prefs.go: |
    package api

    import (
    	"encoding/json"
    	"net/http"

    	"example.com/service/prefs"
    )

    // Put answers PUT /me/prefs with a status and the settings to store. The router limits the body's size.
    func Put(current prefs.Prefs, body []byte) (int, prefs.Prefs) {
    	var next prefs.Prefs
    	if json.Unmarshal(body, &next) != nil || !next.Valid() {
    		return http.StatusBadRequest, current
    	}
    	return http.StatusOK, next
    }
  api/routes.go: |
    package api

    import "example.com/service/prefs"

    // PrefsMethods lists the handlers of /me/prefs. The router runs each in a transaction on the caller's row.
    var PrefsMethods = map[string]func(prefs.Prefs, []byte) (int, prefs.Prefs){
    	"PUT": Put,
    }
change:
  api/prefs.go:
    - append: |
        
        // Patch is like Put, but settings that the body leaves out keep their values.
        func Patch(current prefs.Prefs, body []byte) (int, prefs.Prefs) {
        	next := current
        	if json.Unmarshal(body, &next) != nil || !next.Valid() {
        		return http.StatusBadRequest, current
        	}
        	return http.StatusOK, next
        }
  api/routes.go:
    - from: '	"PUT": Put,'
      to: |-
        	"PUT":   Put,
        	"PATCH": Patch,
  api/prefs_test.go: |
    package api

    import (
    	"testing"

    	"example.com/service/prefs"
    )

    func TestPatch(t *testing.T) {
    	current := prefs.Prefs{Email: true, Push: true, QuietHour: 22}
    	for _, c := range []struct {
    		body   string
    		status int
    		want   prefs.Prefs
    	}{
    		{`{}`, 200, current},
    		{`{"push": false}`, 200, prefs.Prefs{Email: true, QuietHour: 22}},
    		{`{"quiet_hour": 0}`, 200, prefs.Prefs{Email: true, Push: true}},
    		{`{"push": false, "quiet_hour": 24}`, 400, current},
    		{`{"push": false, "email": "no"}`, 400, current},
    	} {
    		if status, got := PrefsMethods["PATCH"](current, []byte(c.body)); status != c.status || got != c.want {
    			t.Errorf("%s: got %d, %+v", c.body, status, got)
    		}
    	}
    }
defects: []
