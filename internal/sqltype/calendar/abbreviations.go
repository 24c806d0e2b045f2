package calendar

import (
	"strings"
	"time"
)

// abbreviatedZones holds the abbreviations that PostgreSQL accepts by default, each with its present offset.
var abbreviatedZones = func() map[string]*time.Location {
	zones := map[string]*time.Location{}
	for minutes, names := range map[int]string{
		-660: "nut",
		-600: "ckt hst taht", //nolint:misspell // Tahiti time
		-570: "mart",
		-540: "akst gamt",
		-480: "akdt pst",
		-420: "mst pdt",
		-360: "cst galt mdt",
		-300: "act cdt cot easst east est pet",
		-240: "amt ast bot edt gyt vet",
		-210: "nft nst",
		-180: "adt arst art bra brt clst clt fkst fkt gft pmst pyst pyt uyt wgt",
		-150: "ndt",
		-120: "brst fnt pmdt uyst wgst",
		-60:  "azot egt fnst",
		0:    "azost egst gmt uct ut utc wet z zulu",
		60:   "bst cet met mez wat wetdst",
		120:  "bdst cest cetdst eet ist mest mesz metdst sast",
		180:  "eat eest eetdst fet idt msk volt",
		210:  "irt",
		240:  "amst azst azt gest get msd mut ret sct",
		270:  "aft",
		300:  "mawt must mvt pkt tft tjt tmt uzt yekt",
		330:  "lkt",
		345:  "npt",
		360:  "almt bdt btt iot kgst kgt omsst omst pkst uzst xjt yekst",
		390:  "mmt",
		420:  "almst cxt davt ict krast krat novst novt wast",
		480:  "awst bnt bort cct hkt irkst irkt myt pht sgt ulat wadt",
		525:  "acwst",
		540:  "awsst jayt jst kst pwt ulast wdt yakst yakt",
		570:  "acst cast",
		600:  "aest chut ddut kdt ligt mpt pgt trut vlast vlat yapt",
		630:  "acdt acsst cadt lhst sadt",
		660:  "aedt aesst kost lhdt magst magt pont vut",
		720:  "anast anat fjt gilt mht nzst nzt petst pett tvt wakt wft",
		765:  "chast",
		780:  "fjst nzdt tkt tot",
		825:  "chadt",
		840:  "lint",
	} {
		for name := range strings.FieldsSeq(names) {
			zones[name] = time.FixedZone(strings.ToUpper(name), minutes*int(Minute/Second))
		}
	}
	return zones
}()

// AbbreviatedZone returns the fixed zone that an abbreviation such as PST stands for, in any case.
func AbbreviatedZone(name string) (*time.Location, bool) {
	zone, ok := abbreviatedZones[strings.ToLower(name)]
	return zone, ok
}
